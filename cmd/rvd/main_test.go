package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rvbus/rvbus/client/rv"
)

// patience only ends a test that has already failed.
const patience = 30 * time.Second

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"rvd": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "await": await, "converse": converse, "term": term},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// status N PROGRAM ARG... runs a program, which must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// await FILE PATTERN waits for a log to match, and sets $FOUND to the last group.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for start := time.Now(); time.Since(start) < patience; time.Sleep(5 * time.Millisecond) {
		log, _ := os.ReadFile(ts.MkAbs(args[0]))
		if groups := pattern.FindSubmatch(log); groups != nil {
			ts.Setenv("FOUND", string(groups[len(groups)-1]))
			return
		}
	}
	ts.Fatalf("%s never matched %s", args[0], pattern)
}

// term sends SIGTERM to the programs in the background.
func term(ts *testscript.TestScript, _ bool, _ []string) {
	for _, command := range ts.BackgroundCmds() {
		ts.Check(command.Process.Signal(syscall.SIGTERM))
	}
}

// converse DAEMON DAEMON sends a request through one to a listener at the other.
func converse(ts *testscript.TestScript, _ bool, args []string) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var ends [2]*rv.Transport
	for i := range ends {
		var err error
		ends[i], err = rv.Dial(ctx, rv.Config{Daemon: args[i]})
		ts.Check(err)
		defer ends[i].Close()
	}
	_, err := ends[1].Listen("ECHO", func(request *rv.Message) { _ = ends[1].Reply(request, request) })
	ts.Check(err)
	ts.Check(ends[1].Flush(ctx))

	data := bytes.Repeat([]byte("0123456789"), 100_000)
	reply, err := ends[0].Request(ctx, "ECHO", struct{ Data []byte }{data})
	ts.Check(err)
	if got, err := reply.Bytes("Data"); !bytes.Equal(got, data) {
		ts.Fatalf("the reply held %d bytes (%v), not the %d sent", len(got), err, len(data))
	}
}
