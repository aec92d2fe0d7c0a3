package main

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rvbus/rvbus/internal/serve"
)

// patience only ends a test that has already failed.
const patience = 30 * time.Second

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"rv": main, tibrvsend: main, tibrvlisten: main,
		"rvd": func() { os.Exit(serve.Program{Name: "rvd"}.Main()) },
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "write": write, "daemon": daemon, "udpport": udpPort,
			"start": start, "type": typeInto, "eof": eof, "await": await, "until": until, "term": term, "ended": ended,
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values[jobs{}] = map[string]*job{}
			return nil
		},
	})
}

func checkStatus(ts *testscript.TestScript, err error, want string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != want {
		ts.Fatalf("exit status %d, want %s", got, want)
	}
}

// status N PROGRAM ARG... runs a program, which must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	checkStatus(ts, ts.Exec(args[1], args[2:]...), args[0])
}

// unescape joins parts that have Go's escapes. N*TEXT repeats a text.
func unescape(ts *testscript.TestScript, parts []string) (all []byte) {
	for _, part := range parts {
		times := 1
		if count, text, found := strings.Cut(part, "*"); found {
			if n, err := strconv.Atoi(count); err == nil {
				times, part = n, text
			}
		}
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(part, `"`, `\"`) + `"`)
		ts.Check(err)
		all = append(all, bytes.Repeat([]byte(text), times)...)
	}
	return all
}

// write FILE PART... writes bytes that a script cannot hold.
func write(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), unescape(ts, args[1:]), 0o600))
}

// job is a program in the background. Unlike testscript's own, it can be watched
// and typed into while it runs.
type job struct {
	*exec.Cmd
	stdin io.WriteCloser
}

type jobs struct{}

func jobTable(ts *testscript.TestScript) map[string]*job {
	table, _ := ts.Value(jobs{}).(map[string]*job)
	return table
}

// start NAME PROGRAM ARG... starts a job that writes to NAME.out and NAME.err.
func start(ts *testscript.TestScript, _ bool, args []string) {
	j := &job{Cmd: exec.Command(args[1], args[2:]...)}
	j.Dir, j.Env = ts.MkAbs("."), []string{"GORACE=atexit_sleep_ms=0", "TZ=UTC", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	for suffix, stream := range map[string]*io.Writer{".out": &j.Stdout, ".err": &j.Stderr} {
		file, err := os.Create(ts.MkAbs(args[0] + suffix))
		ts.Check(err)
		defer file.Close()
		*stream = file
	}
	var err error
	j.stdin, err = j.StdinPipe()
	ts.Check(err)
	ts.Check(j.Start())
	jobTable(ts)[args[0]] = j
	ts.Defer(func() {
		_ = j.Process.Kill()
		_ = j.Wait()
	})
}

// daemon NAME FLAG... starts rvd on a free port, and sets $NAME to its address.
func daemon(ts *testscript.TestScript, _ bool, args []string) {
	start(ts, false, append([]string{args[0], "rvd", "-no-http", "-listen", "127.0.0.1:0"}, args[1:]...))
	await(ts, false, []string{args[0] + ".err", `msg=ready listen=(127[\d.:]+)`})
	ts.Setenv(args[0], ts.Getenv("FOUND"))
}

// type NAME PART... writes to a job's standard input.
func typeInto(ts *testscript.TestScript, _ bool, args []string) {
	_, err := jobTable(ts)[args[0]].stdin.Write(unescape(ts, args[1:]))
	ts.Check(err)
}

// eof NAME ends a job's standard input.
func eof(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(jobTable(ts)[args[0]].stdin.Close())
}

// await FILE PATTERN waits for a file to match, and sets $FOUND to the last group.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for begun := time.Now(); time.Since(begun) < patience; time.Sleep(5 * time.Millisecond) {
		if groups := pattern.FindStringSubmatch(ts.ReadFile(args[0])); groups != nil {
			ts.Setenv("FOUND", groups[len(groups)-1])
			return
		}
	}
	ts.Fatalf("%s never matched %s:\n%.2000s", args[0], pattern, ts.ReadFile(args[0]))
}

// until FILE TEXT PROGRAM ARG... runs a program again and again, until a file holds a text.
func until(ts *testscript.TestScript, _ bool, args []string) {
	for begun := time.Now(); !strings.Contains(ts.ReadFile(args[0]), args[1]); {
		if err := ts.Exec(args[2], args[3:]...); time.Since(begun) > patience {
			ts.Fatalf("%s never held %q (%v)", args[0], args[1], err)
		}
	}
}

// term NAME sends SIGTERM to a job, which must exit with 0.
func term(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(jobTable(ts)[args[0]].Process.Signal(syscall.SIGTERM))
	ended(ts, false, []string{args[0], "0"})
}

// ended NAME N waits for a job, which must exit with N.
func ended(ts *testscript.TestScript, _ bool, args []string) {
	j := jobTable(ts)[args[0]]
	defer time.AfterFunc(patience, func() { _ = j.Process.Kill() }).Stop()
	err := j.Wait()
	ts.Logf("%.2000s", ts.ReadFile(args[0]+".err"))
	checkStatus(ts, err, args[1])
}

// udpport NAME sets $NAME to a free UDP port, for a service.
func udpPort(ts *testscript.TestScript, _ bool, args []string) {
	socket, err := net.ListenPacket("udp4", "127.0.0.1:0")
	ts.Check(err)
	defer socket.Close()
	_, port, err := net.SplitHostPort(socket.LocalAddr().String())
	ts.Check(err)
	ts.Setenv(args[0], port)
}
