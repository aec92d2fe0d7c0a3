package ledgers

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/rvbus/rvbus/actors/daemon"
	"github.com/rvbus/rvbus/actors/ledger"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/internal/node"
	"github.com/rvbus/rvbus/internal/osport"
)

// Folder is a stopped daemon's data folder, with a daemon of this process on it
// that joins no network. So its files are read and mended by the same code as ever.
type Folder struct {
	*node.Node
	Address  string
	Services []uint16
}

// Open locks the folder until Close.
func Open(dir string) (*Folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := new(Folder)
	for _, e := range entries {
		if service, _, ok := ledger.ParseFolder(e.Name()); ok && !slices.Contains(f.Services, service) {
			f.Services = append(f.Services, service)
		}
	}
	if len(f.Services) == 0 {
		return nil, fmt.Errorf("%s holds no ledgers; -data is the folder that has the folders named ledger-...", dir) //nolint:staticcheck // The dots stand for the rest of a name.
	}
	config := daemon.Defaults()
	config.Listen = []daemon.Endpoint{{Network: "tcp", Address: "127.0.0.1:0"}}
	config.NoMulticast, config.Data, config.Resume, config.MaxMessage = true, dir, true, 1<<30
	system := osport.New(osport.Options{DataDir: dir})
	if f.Node, err = node.Start(system, system.Host(), slog.New(slog.DiscardHandler), config); errors.Is(err, port.ErrLocked) {
		return nil, fmt.Errorf("%w; ask its daemon, with -daemon in place of -data", err)
	} else if err != nil {
		return nil, err
	}
	f.Address = f.Addrs()[0].String()
	return f, nil
}
