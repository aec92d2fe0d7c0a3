package netsim

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rvbus/rvbus/actors/port"
)

var (
	errIsFolder = errors.New("is a directory")
	errIsFile   = errors.New("not a directory")
	errNotEmpty = errors.New("directory not empty")
)

// node is a file or a folder, both as it reads now and as it is on the platter.
type node struct {
	data, durable []byte
	dirty         map[int]struct{} // sectors

	names, durableNames map[string]*node // nil for a file
}

func newFolder() *node {
	return &node{names: map[string]*node{}, durableNames: map[string]*node{}}
}

func (n *node) isFolder() bool { return n.names != nil }

// place is a name in a folder, whether or not anything has it.
type place struct {
	folder *node
	name   string
}

func (p place) node() *node {
	if p.name == "." {
		return p.folder
	}
	return p.folder.names[p.name]
}

func find(home *node, name string) (place, error) {
	if name = path.Clean(name); !fs.ValidPath(name) {
		return place{}, fs.ErrInvalid
	}
	for {
		first, rest, deeper := strings.Cut(name, "/")
		if !deeper {
			return place{home, name}, nil
		}
		if home, name = home.names[first], rest; home == nil {
			return place{}, fs.ErrNotExist
		} else if !home.isFolder() {
			return place{}, errIsFile
		}
	}
}

func (d *Disk) apply(home *node, op *port.Op) error {
	at, err := find(home, op.Path)
	if err != nil {
		return err
	}
	n := at.node()
	switch {
	case op.Offset < 0:
		return fs.ErrInvalid
	case n != nil:
	case op.Verb == port.Write:
		n = &node{dirty: map[int]struct{}{}}
		d.rename(change{to: at, node: n})
	case op.Verb == port.MakeDir:
		n = newFolder()
		d.rename(change{to: at, node: n})
	default:
		return fs.ErrNotExist
	}
	switch {
	case op.Verb == port.Remove:
		return d.remove(at)
	case n.isFolder():
		return d.applyToFolder(n, op)
	case op.Verb == port.Rename:
		return d.move(home, at, op.To)
	default:
		return d.applyToFile(n, op)
	}
}

func (d *Disk) applyToFolder(n *node, op *port.Op) error {
	switch op.Verb {
	case port.MakeDir:
	case port.SyncDir:
		return d.syncFolder(n)
	case port.List:
		op.Entries = nil
		for _, name := range slices.Sorted(maps.Keys(n.names)) {
			child := n.names[name]
			op.Entries = append(op.Entries, port.Entry{Name: name, Size: int64(len(child.data)), Dir: child.isFolder()})
		}
	default:
		return errIsFolder
	}
	return nil
}

func (d *Disk) applyToFile(n *node, op *port.Op) error {
	offset := int(op.Offset)
	switch op.Verb {
	case port.Write:
		return d.write(n, offset, op.Data)
	case port.Read:
		op.Data = op.Data[:copy(op.Data, n.data[min(offset, len(n.data)):])]
	case port.Sync:
		return d.syncFile(n)
	case port.Truncate:
		if offset > d.longest(n, offset) {
			return port.ErrNoSpace
		}
		d.setLength(n, offset)
	default:
		return errIsFile
	}
	return nil
}

// longest is how much of the wanted length the volume has room for.
func (d *Disk) longest(n *node, wanted int) int {
	if d.Capacity == 0 {
		return wanted
	}
	return min(wanted, len(n.data)+int(max(0, d.Capacity-d.used)))
}

func (d *Disk) write(n *node, offset int, p []byte) error {
	end := d.longest(n, offset+len(p))
	if end > offset {
		d.setLength(n, max(end, len(n.data)))
		copy(n.data[offset:end], p)
		n.touch(offset, end)
	}
	if len(p) > 0 && end < offset+len(p) {
		return port.ErrNoSpace
	}
	return nil
}

func (d *Disk) setLength(n *node, length int) {
	if length > len(n.data) {
		n.touch(len(n.data), length)
	}
	d.used += int64(length - len(n.data))
	n.data = resize(n.data, length)
}

func resize(p []byte, length int) []byte {
	if length <= len(p) {
		return p[:length]
	}
	return append(p, make([]byte, length-len(p))...)
}

func (d *Disk) remove(at place) error {
	n := at.node()
	if at.name == "." || len(n.names) > 0 {
		return errNotEmpty
	}
	d.used -= int64(len(n.data))
	d.rename(change{from: at})
	return nil
}

func (d *Disk) move(home *node, from place, name string) error {
	to, err := find(home, name)
	if err != nil || to == from {
		return err
	}
	if old := to.node(); old != nil {
		if old.isFolder() {
			return errIsFolder
		}
		d.used -= int64(len(old.data))
	}
	d.rename(change{from: from, to: to, node: from.node()})
	return nil
}
