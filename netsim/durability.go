package netsim

import (
	"maps"
	"slices"
)

const sectorBytes = 512

// change is one atomic step in the naming of things. A creation has no from,
// and a removal no to.
type change struct {
	from, to place
	node     *node
}

func (c change) touches(folder *node) bool { return c.from.folder == folder || c.to.folder == folder }

func (c change) commit() {
	if c.from.folder != nil {
		delete(c.from.folder.durableNames, c.from.name)
	}
	if c.to.folder != nil {
		c.to.folder.durableNames[c.to.name] = c.node
	}
}

func (d *Disk) rename(c change) {
	if c.from.folder != nil {
		delete(c.from.folder.names, c.from.name)
	}
	if c.to.folder != nil {
		c.to.folder.names[c.to.name] = c.node
	}
	d.journal = append(d.journal, c)
}

func (d *Disk) syncFolder(folder *node) error {
	if d.rand.chance(d.SyncFailure) {
		return ErrIO
	}
	// A move between folders brings along the earlier changes to its names.
	needed := make([]bool, len(d.journal))
	names := map[place]bool{}
	for i, c := range slices.Backward(d.journal) {
		if needed[i] = c.touches(folder) || names[c.from] || names[c.to]; needed[i] {
			names[c.from], names[c.to] = true, true
			delete(names, place{})
		}
	}
	rest := d.journal[:0]
	for i, c := range d.journal {
		if needed[i] {
			c.commit()
		} else {
			rest = append(rest, c)
		}
	}
	d.journal = rest
	return nil
}

func (n *node) touch(from, to int) {
	for sector := from / sectorBytes; sector*sectorBytes < to; sector++ {
		n.dirty[sector] = struct{}{}
	}
}

// flush gives the durable copy a length, and writes the dirty sectors that keep
// chooses. All count as clean afterwards, which is how Linux loses data to a
// failed sync.
func (n *node) flush(length int, keep func(sector int) bool) {
	n.durable = resize(n.durable, length)
	for _, sector := range slices.Sorted(maps.Keys(n.dirty)) {
		from := sector * sectorBytes
		if to := min(from+sectorBytes, length, len(n.data)); from < to && keep(sector) {
			copy(n.durable[from:to], n.data[from:to])
		}
	}
	clear(n.dirty)
}

func (d *Disk) syncFile(n *node) error {
	if d.rand.chance(d.SyncFailure) {
		d.tear(n)
		return ErrIO
	}
	n.flush(len(n.data), func(int) bool { return true })
	return nil
}

// tear makes some part of a file's unsynced state durable. The extremes are
// drawn on purpose: chance alone would almost never keep or lose a large write whole.
func (d *Disk) tear(n *node) {
	old, now := len(n.durable), len(n.data)
	between := min(old, now) + d.rand.below(max(old, now)-min(old, now)+1)
	between = max(min(old, now), between/sectorBytes*sectorBytes)
	switch d.rand.below(5) {
	case 0:
		n.flush(old, func(int) bool { return false })
	case 1:
		n.flush(now, func(int) bool { return true })
	case 2:
		n.flush(between, func(int) bool { return true })
	case 3:
		n.flush(now, func(int) bool { return false })
	default:
		n.flush(now, func(int) bool { return d.rand.chance(0.5) })
	}
}

func (d *Disk) crash() {
	// A change that is lost takes the later changes of its names with it.
	lost := map[place]bool{}
	survival := float64(d.rand.below(3)) / 2
	for _, c := range d.journal {
		if !lost[c.from] && !lost[c.to] && d.rand.chance(survival) {
			c.commit()
			continue
		}
		lost[c.from], lost[c.to] = true, true
		delete(lost, place{})
	}
	d.journal, d.used = nil, 0
	d.root.walk("", func(_ string, n *node) {
		if n.isFolder() {
			n.names = maps.Clone(n.durableNames)
			return
		}
		d.tear(n)
		n.data = slices.Clone(n.durable)
		d.used += int64(len(n.data))
	})
}
