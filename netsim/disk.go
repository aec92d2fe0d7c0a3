package netsim

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"
	"time"

	"github.com/rvbus/rvbus/actors/port"
)

// ErrIO is the error of a failed sync.
var ErrIO = errors.New("input/output error")

// Disk is a machine's volume. It has a data folder for each name of process.
type Disk struct {
	// Latency is the mean time of an operation, and SyncLatency that of a sync.
	Latency, SyncLatency time.Duration
	// Capacity is how many bytes the files may hold; zero is no limit.
	Capacity int64
	// SyncFailure is the chance that a Sync or SyncDir fails.
	SyncFailure float64

	rand  random
	root  *node
	used  int64
	locks map[string]*Process
	// journal has the changes of names that are not yet durable, oldest first.
	journal []change
}

func newDisk(m *Machine) *Disk {
	return &Disk{
		Latency:     50 * time.Microsecond,
		SyncLatency: time.Millisecond,
		rand:        m.seed.derive("disk"),
		root:        newFolder(),
		locks:       map[string]*Process{},
	}
}

// Used is the size of all files.
func (d *Disk) Used() int64 { return d.used }

// Unsynced reports whether a crash now could lose anything.
func (d *Disk) Unsynced() bool {
	found := len(d.journal) > 0
	d.root.walk("", func(_ string, n *node) {
		found = found || len(n.dirty) > 0 || len(n.data) != len(n.durable)
	})
	return found
}

// FlipBit damages one stored byte, for good, and says which. The path begins
// with the name of the process. It reports false if nothing is stored.
func (d *Disk) FlipBit() (file string, offset int64, ok bool) {
	if d.used == 0 {
		return "", 0, false
	}
	at, bit := d.rand.below(int(d.used)), byte(1)<<d.rand.below(8)
	d.root.walk("", func(name string, n *node) {
		if at >= 0 && at < len(n.data) {
			file, offset = name, int64(at)
			n.data[at] ^= bit
			if at < len(n.durable) {
				n.durable[at] ^= bit
			}
		}
		at -= len(n.data)
	})
	return file, offset, true
}

// walk visits the node and all below it, in the order of their names.
func (n *node) walk(name string, visit func(string, *node)) {
	visit(name, n)
	for _, child := range slices.Sorted(maps.Keys(n.names)) {
		n.names[child].walk(path.Join(name, child), visit)
	}
}

// folder is a process's view of the disk.
type folder struct{ process *Process }

// jobQueue runs the jobs of one sink. Each operation is an event of its own,
// so that a kill or a crash can fall between any two.
type jobQueue struct {
	activity
	timer timer
	key   any
	jobs  queue[submission]
}

type submission struct {
	job  *port.Job
	sink port.Sink
}

func (f folder) Submit(job *port.Job, sink port.Sink) {
	p := f.process
	var key any // sinks that cannot be told apart share a queue
	if reflect.ValueOf(sink).Comparable() {
		key = sink
	}
	i := slices.IndexFunc(p.jobs, func(q *jobQueue) bool { return q.key == key })
	if i < 0 {
		q := &jobQueue{key: key}
		q.activity, q.timer.owner = p.newActivity("a disk job", q), q
		i, p.jobs = len(p.jobs), append(p.jobs, q)
	}
	q := p.jobs[i]
	job.Done, job.Err = 0, nil
	q.jobs.push(submission{job, sink})
	if q.jobs.len() == 1 {
		q.schedule()
	}
}

func (q *jobQueue) schedule() {
	w, d, job := q.process.world, q.process.machine.Disk, q.jobs.first().job
	mean := d.Latency
	if job.Done < len(job.Ops) {
		if verb := job.Ops[job.Done].Verb; verb == port.Sync || verb == port.SyncDir {
			mean = d.SyncLatency
		}
	}
	w.agenda.set(&q.timer, w.now+mean/2+d.rand.upTo(mean))
}

func (q *jobQueue) fire() {
	p, w, d, job := q.process, q.process.world, q.process.machine.Disk, q.jobs.first().job
	if p.dead {
		return
	}
	home, err := d.lock(p)
	if err == nil && job.Done < len(job.Ops) {
		op := &job.Ops[job.Done]
		if err = d.apply(home, op); err != nil {
			err = &fs.PathError{Op: "disk", Path: op.Path, Err: err}
		} else {
			job.Done++
		}
		w.Note([]byte(op.Path))
		w.Note(op.Data)
		w.mix(uint64(op.Offset)<<8 | uint64(op.Verb))
		if w.Taps.Disk != nil {
			w.Taps.Disk(p, op, err)
		}
	}
	if job.Err = err; err != nil || job.Done == len(job.Ops) {
		q.wake()
	} else {
		q.schedule()
	}
}

func (q *jobQueue) run() {
	done := q.jobs.pop()
	if q.jobs.len() > 0 {
		q.schedule()
	}
	done.sink.Post(done.job)
}

// lock returns the process's data folder, making it if need be.
func (d *Disk) lock(p *Process) (*node, error) {
	if holder := d.locks[p.name]; holder != nil && holder != p {
		return nil, port.ErrLocked
	}
	d.locks[p.name] = p
	if d.root.names[p.name] == nil {
		home := newFolder()
		d.root.names[p.name], d.root.durableNames[p.name] = home, home
	}
	return d.root.names[p.name], nil
}
