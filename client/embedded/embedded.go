package embedded

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/daemon"
	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/internal/node"
	"github.com/rvbus/rvbus/internal/osport"
)

// Config describes a daemon. A field that has a flag in rvd is spelled like that
// flag's value, and its zero value gives the flag's default.
type Config struct {
	// Listen is where clients connect, as -listen. If it is empty, the daemon
	// takes a free port on 127.0.0.1.
	Listen []string
	// DefaultNetwork is what a transport with an empty network joins.
	DefaultNetwork string
	// PeerListen is the UDP address for other daemons; port 0 picks one.
	PeerListen string
	// Peers are the other daemons, each as HOST:PORT.
	Peers []string
	// Pacing is "fair", "slowest" or "none".
	Pacing string
	// Reliability is how long sent data is kept for repair.
	Reliability time.Duration
	// MaxMessage is the largest message, in bytes.
	MaxMessage int
	// MaxBacklog is how many bytes may wait for one client (-max-consumer-buffer).
	MaxBacklog int
	// Data is the folder for ledgers. Without one, clients can listen certified
	// and cannot send so.
	Data string

	// Loss is the share, from 0 to 1, of this daemon's outgoing datagrams that
	// are dropped at random, to see how a program fares on a bad network.
	Loss float64
	// Log receives the daemon's log; nil discards it. The daemon waits for each
	// call of its handler.
	Log *slog.Logger
}

// Daemon is a running daemon. Its methods are safe from any goroutine.
type Daemon struct {
	node    *node.Node
	address string
	lossy   *lossyNetwork
}

// Start returns a daemon that is ready for clients.
func Start(config Config) (*Daemon, error) {
	settings, err := config.settings()
	if err != nil {
		return nil, fmt.Errorf("embedded: %w", err)
	}
	system := osport.New(osport.Options{DataDir: config.Data})
	host := system.Host()
	d := &Daemon{lossy: &lossyNetwork{Network: host.Network, share: config.Loss}}
	if config.Loss > 0 {
		host.Network = d.lossy
	}
	if d.node, err = node.Start(system, host, cmp.Or(config.Log, slog.New(slog.DiscardHandler)), settings); err != nil {
		return nil, fmt.Errorf("embedded: %w", err)
	}

	d.address = "ipc:" + settings.Listen[0].Address
	for _, at := range slices.Backward(d.node.Addrs()) {
		switch {
		case at.Addr().IsUnspecified():
			d.address = fmt.Sprint("tcp:127.0.0.1:", at.Port())
		case at.IsValid():
			d.address = "tcp:" + at.String()
		}
	}
	return d, nil
}

func (c Config) settings() (s daemon.Config, err error) {
	if !(c.Loss >= 0 && c.Loss <= 1) {
		return s, fmt.Errorf("a Loss of %v is not between 0 and 1", c.Loss)
	}
	s = daemon.Defaults()
	s.Listen = nil
	if len(c.Listen) == 0 {
		c.Listen = []string{"127.0.0.1:0"}
	}
	for _, text := range c.Listen {
		endpoints, err := node.ParseListen(text)
		if err != nil {
			return s, fmt.Errorf("the Listen address %q: %w", text, err)
		}
		s.Listen = append(s.Listen, endpoints...)
	}
	if c.PeerListen != "" {
		if s.PeerListen, err = node.ParsePeerListen(c.PeerListen); err != nil {
			return s, fmt.Errorf("the PeerListen address %q: %w", c.PeerListen, err)
		}
	}
	if c.Pacing != "" {
		if err := s.Pacing.UnmarshalText([]byte(c.Pacing)); err != nil {
			return s, err
		}
	}
	s.DefaultNetwork, s.Peers = c.DefaultNetwork, slices.Clone(c.Peers)
	s.Data, s.Resume = c.Data, c.Data != ""
	s.Reliability = cmp.Or(c.Reliability, s.Reliability)
	s.MaxMessage = cmp.Or(c.MaxMessage, s.MaxMessage)
	s.MaxBacklog = cmp.Or(c.MaxBacklog, s.MaxBacklog)
	return s, s.Validate()
}

// Address is the daemon parameter that reaches this daemon from this host, for
// [rv.Config] or any other RV client.
func (d *Daemon) Address() string { return d.address }

// Dial connects a transport to this daemon, whatever config.Daemon says.
func (d *Daemon) Dial(ctx context.Context, config rv.Config) (*rv.Transport, error) {
	config.Daemon = d.address
	return rv.Dial(ctx, config)
}

// PeerAddr is the address that PeerListen bound, or the zero value.
func (d *Daemon) PeerAddr() netip.AddrPort { return d.node.PeerAddr() }

// Counters returns the daemon's counters by name. Among them,
// "embedded.datagrams_lost" counts what Loss has dropped.
func (d *Daemon) Counters() map[string]uint64 {
	counters := d.node.Counters()
	counters["embedded.datagrams_lost"] = d.lossy.lost.Load()
	return counters
}

// Close shuts the daemon down as SIGTERM does rvd, within a few seconds, and
// leaves no socket or goroutine of it. Close its transports first: they would
// go on trying to reconnect. The error is always nil.
func (d *Daemon) Close() error {
	d.node.Close()
	return nil
}
