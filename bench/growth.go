package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/inari/inari/internal/hiveclient"
	"github.com/inari/inari/internal/testbed"
)

const atUsualSize = "the usual size"

// A growth is some work, n times over or on n things. It gets a new gateway, with an empty lake.
type growth struct {
	name    string
	usual   int
	prepare func(g grown) (work func() error, err error)
}

type grown struct {
	*testbed.Gateway
	ctx     context.Context
	session *hiveclient.Session
	lake    string
	n       int
}

// each joins a text for each of n things, with its number in place of #.
func (g grown) each(text, separator string) string {
	parts := make([]string, g.n)
	for i := range parts {
		parts[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func (g grown) asking(statements ...string) func() error {
	return func() (err error) {
		for _, sql := range statements {
			err = errors.Join(err, asking(g.ctx, g.session, sql)())
		}
		return err
	}
}

func (g grown) write(name, text string) error {
	return os.WriteFile(filepath.Join(g.lake, name), []byte(text), 0o600)
}

var growths = []growth{
	{"sessions opened and listed", 900, func(g grown) (func() error, error) {
		return func() (err error) {
			for range g.n {
				err = errors.Join(err, drainHTTP(http.Post("http://"+g.HTTP+"/api/v1/sessions", "", nil))) //nolint:bodyclose // drainHTTP does
			}
			return errors.Join(err, drainHTTP(http.Get("http://"+g.HTTP+"/api/v1/admin/sessions"))) //nolint:bodyclose // likewise
		}, nil
	}},
	{"lake tables listed, and each described", 300, func(g grown) (_ func() error, err error) {
		for name := range strings.FieldsSeq(g.each("t#.csv", " ")) {
			err = errors.Join(err, g.write(name, "a,b\n1,2\n"))
		}
		return g.asking(strings.Split("SHOW TABLES;"+g.each("DESCRIBE t#", ";"), ";")...), err
	}},
	{"warehouse tables made and listed", 300, func(g grown) (func() error, error) {
		return g.asking(strings.Split(g.each("CREATE TABLE t# (a INT)", ";")+";SHOW TABLES", ";")...), nil
	}},
	{"columns of a CSV file read", 300, func(g grown) (func() error, error) {
		return g.asking("SELECT * FROM wide"), g.write("wide.csv", g.each("c#", ",")+"\n"+g.each("#", ",")+"\n")
	}},
	{"columns written to the warehouse and read by name", 300, func(g grown) (func() error, error) {
		return g.asking("CREATE TABLE wide AS SELECT "+g.each("# AS c#", ","), "SELECT "+g.each("c#", ",")+" FROM wide"), nil
	}},
	{"values in an IN list", 5000, func(g grown) (func() error, error) {
		return g.asking("SELECT count(*) FROM range(10) WHERE id IN (" + g.each("#", ",") + ")"), nil
	}},
	{"rows inserted by VALUES", 2000, func(g grown) (func() error, error) {
		return g.asking("INSERT INTO t VALUES " + g.each("(#, 'row #')", ",")), g.asking("CREATE TABLE t (a INT, b STRING)")()
	}},
	{"branches of a CASE", 300, func(g grown) (func() error, error) {
		return g.asking("SELECT CASE " + g.each("WHEN id = # THEN 'n#'", " ") + " END FROM range(10)"), nil
	}},
}

func drainHTTP(response *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return err
}

func measureGrowth(ctx context.Context, r *run) (err error) {
	r.note("Each row names the usual size, and Inari's column is for ten times that. Work that grows with its size is 10x worse.")
	for _, work := range growths {
		at := func(n int) sampler { return func() (float64, error) { return work.time(ctx, r.dir, r.size(n, 2)) } }
		err = errors.Join(err, r.inTurns(ctx, figure{fmt.Sprint(work.usual, " ", work.name), seconds}, rounds{repeats: 1},
			contender{inari, at(10 * work.usual)}, contender{atUsualSize, at(work.usual)}))
	}
	return err
}

func (w growth) time(ctx context.Context, dir string, n int) (_ float64, err error) {
	g := grown{ctx: ctx, n: n}
	if g.lake, err = os.MkdirTemp(dir, "lake"); err != nil {
		return 0, err
	}
	if g.Gateway, err = testbed.Launch(ctx, testbed.Options{Lake: map[string]string{"default": g.lake}}); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	if g.session, err = hiveclient.Open(ctx, hiveclient.Config{Address: g.Hive}); err != nil {
		return 0, err
	}
	defer g.session.Close()
	work, err := w.prepare(g)
	if err = errors.Join(err, g.asking("SELECT 1")()); err != nil {
		return 0, err
	}
	return timed(work)()
}
