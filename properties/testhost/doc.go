// Package testhost makes small networks of hosts on one Linux machine, and
// runs programs on them, for the end-to-end tests and the benchmark. It is not
// API.
//
// A [Host] is a network namespace, and a [LAN] is a bridge in a namespace of
// its own, so the machine's interfaces and firewall are never touched. The
// caller owes one thing: to call [Isolate] first in main or TestMain. From then
// on every process, namespace and temporary file ends with the program, even
// if it is killed.
//
// Nothing here returns an error for the caller to pass on. Like a test helper,
// a call that fails ends the [T] that it was given.
package testhost

import "time"

// Patience bounds every wait. It is far above what anything should take, so
// that it ends a hang without judging the speed of a busy machine.
const Patience = 90 * time.Second

// T is the part of testing.TB that this package needs, so that a program that
// is not a test can supply its own.
type T interface {
	Helper()
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
