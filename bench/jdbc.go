package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/inari/inari/interop/peers"
)

// The 2.3 driver asks for the status once per row, which would be most of what is measured.
const jdbcVersion = "4.1.0"

//go:embed java/JdbcClient.java
var jdbcSource []byte

// jdbc is a JVM that holds one connection at a time, and times its own calls.
type jdbc struct {
	cmd     *exec.Cmd
	input   io.WriteCloser
	replies *bufio.Scanner
	stderr  strings.Builder // read only once cmd has ended
}

// answer is what a statement returned.
type answer struct{ rows, checksum int64 }

func startJDBC(ctx context.Context, dir string) (*jdbc, error) {
	classpath, err := peers.Classpath(ctx, "org.apache.hive:hive-jdbc:"+jdbcVersion+":standalone@jar")
	if err != nil {
		return nil, err
	}
	source := filepath.Join(dir, "JdbcClient.java")
	if err := os.WriteFile(source, jdbcSource, 0o644); err != nil {
		return nil, err
	}
	c := &jdbc{}
	if c.cmd, err = peers.Java(ctx, classpath, source); err != nil {
		return nil, err
	}
	c.cmd.Dir, c.cmd.Stderr = dir, &c.stderr
	if c.input, err = c.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := c.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.replies = bufio.NewScanner(output)
	c.replies.Buffer(nil, 1<<20)
	return c, c.cmd.Start()
}

func (c *jdbc) stop() {
	_ = c.input.Close()
	_ = c.cmd.Wait() // call has reported any failure
}

func (c *jdbc) connect(address, user string) (seconds float64, err error) {
	seconds, _, err = c.call("connect", "jdbc:hive2://"+address+"/default;user="+user+";password=none")
	return seconds, err
}

func (c *jdbc) disconnect() error {
	_, _, err := c.call("close", "")
	return err
}

func (c *jdbc) query(sql string) (seconds float64, a answer, err error) {
	return c.call("query", strings.ReplaceAll(sql, "\n", " "))
}

// crowd returns how many times a second some more connections, all at once, run a query.
func (c *jdbc) crowd(clients int, length time.Duration, sql string) (float64, error) {
	seconds, a, err := c.call("crowd", fmt.Sprint(clients, " ", length.Milliseconds(), " ", sql))
	return float64(a.rows) / seconds, err
}

func (c *jdbc) call(command, argument string) (seconds float64, a answer, err error) {
	_, _ = fmt.Fprintln(c.input, command, argument) // a client that has ended gives no reply
	for c.replies.Scan() {
		switch word, rest, _ := strings.Cut(c.replies.Text(), " "); word {
		case "ok":
			_, err = fmt.Sscan(rest, &seconds, &a.rows, &a.checksum)
			return seconds, a, err
		case "failed":
			return 0, a, errors.New(rest)
		}
	}
	c.stop()
	return 0, a, fmt.Errorf("the JDBC client ended:\n%s", &c.stderr)
}
