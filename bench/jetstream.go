package main

import (
	"context"
	"os"
	"path/filepath"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
)

// folder returns a new one for a server's files. It is in the user's cache: the
// temporary folder here is memory, where a sync costs nothing.
func (t *trial) folder() string {
	cache, err := os.UserCacheDir()
	t.check(err)
	t.check(os.MkdirAll(cache, 0o700))
	dir, err := os.MkdirTemp(cache, "rvbus-bench")
	t.check(err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// startStoringRVD starts a daemon with a data folder, and returns a way to connect.
func startStoringRVD(t *trial) (dial func() *rv.Transport) {
	process := testhost.Local(t).Start(filepath.Join(t.programs, "rvd"), "-listen", "127.0.0.1:0", "-no-http", "-data", t.folder())
	address := process.Await(`\bready\b.*?(127\.0\.0\.1:\d+)\D`)[1]
	return func() *rv.Transport {
		transport, err := rv.Dial(context.Background(), rv.Config{Daemon: address, OnAdvisory: func(*rv.Message) {}})
		t.check(err)
		t.Cleanup(func() { _ = transport.Close() })
		return transport
	}
}

// startJetStream starts a server that stores in files, and returns a way to
// connect. If synced, it acknowledges only what is on disk, as a durable ledger
// does; otherwise it is as a volatile one.
func startJetStream(t *trial, synced bool) (dial func(...jetstream.JetStreamOpt) jetstream.JetStream) {
	dir, settings := t.folder(), "jetstream {}"
	if synced {
		settings = "jetstream { sync_interval: always }"
	}
	config := filepath.Join(dir, "nats.conf")
	t.check(os.WriteFile(config, []byte(settings), 0o600))
	process := testhost.Local(t).Start(filepath.Join(t.programs, "nats-server"), "-addr", "127.0.0.1", "-port", "-1", "-config", config, "-store_dir", dir)
	process.Await("Server is ready")
	address := process.Await(`client connections on (\S+)`)[1]
	return func(options ...jetstream.JetStreamOpt) jetstream.JetStream {
		conn, err := natsgo.Connect(address)
		t.check(err)
		t.Cleanup(conn.Close)
		js, err := jetstream.New(conn, options...)
		t.check(err)
		return js
	}
}
