package node

import (
	"log/slog"
	"runtime/debug"
	"sync"

	"github.com/rvbus/rvbus/actors/daemon"
	"github.com/rvbus/rvbus/actors/loop"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/internal/osport"
)

// An actor system takes milliseconds to make, so a process has one.
var actors = sync.OnceValue(loop.NewSystem)

// Node is a running daemon and the ports under it.
type Node struct {
	*daemon.Daemon
	system *osport.System
	once   sync.Once
}

// Start starts a daemon on host, whose ports are system's or wrap them. It takes
// the system over, and closes it on failure.
func Start(system *osport.System, host port.Host, log *slog.Logger, config daemon.Config) (*Node, error) {
	config.Version = Version()
	if config.Resume {
		if err := lockData(host.Disk); err != nil {
			system.Close()
			return nil, err
		}
	}
	d, err := daemon.Start(actors(), host, log, config)
	if err != nil {
		system.Close()
		return nil, err
	}
	return &Node{Daemon: d, system: system}, nil
}

// Close shuts the daemon down gracefully, and leaves nothing of it running.
func (n *Node) Close() {
	n.once.Do(func() {
		done := make(chan struct{})
		n.Shutdown(func() { close(done) })
		<-done
		n.system.Close()
		n.Kill() // the actor system outlives this daemon
	})
}

// Version is that of the rvbus module in this program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/rvbus/rvbus" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
