package stockclient

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// programPatience bounds one client program, so that a hang shows what it had printed.
const programPatience = 5 * time.Minute

// Run returns what a client printed, and whether it ended well.
func Run(t *testing.T, cmd *exec.Cmd, prepared error) (string, error) {
	t.Helper()
	if prepared != nil {
		t.Fatal(prepared)
	}
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(programPatience, func() { _ = cmd.Process.Kill() }).Stop()
	err := cmd.Wait()
	return output.String(), err
}

// Succeed is Run for a program that must end well.
func Succeed(t *testing.T, cmd *exec.Cmd, prepared error) string {
	t.Helper()
	output, err := Run(t, cmd, prepared)
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return output
}

var testsRan = regexp.MustCompile(`Ran [1-9]\d* tests`)

// Pass runs a program of checks, which must say that it ran some.
func Pass(t *testing.T, cmd *exec.Cmd, prepared error) {
	t.Helper()
	output := Succeed(t, cmd, prepared)
	if !testsRan.MatchString(output) {
		t.Fatalf("no checks ran:\n%s", output)
	}
	t.Log(testsRan.FindString(output))
}
