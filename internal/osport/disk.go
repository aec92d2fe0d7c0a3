package osport

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/rvbus/rvbus/actors/port"
)

// disk gives each sink with jobs a goroutine, so that one ledger's sync does
// not wait for another's.
type disk struct {
	crew *crew
	path string

	mu     sync.Mutex
	queues map[port.Sink][]submission // has an entry while its goroutine runs

	opening sync.Mutex
	folder  *folder
}

type submission struct {
	job  *port.Job
	sink port.Sink
}

func newDisk(crew *crew, path string) *disk {
	return &disk{crew: crew, path: path, queues: map[port.Sink][]submission{}}
}

func (d *disk) Submit(job *port.Job, sink port.Sink) {
	key := sink
	if !reflect.TypeOf(sink).Comparable() {
		key = nil // sinks that cannot be told apart share one order
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if queue, running := d.queues[key]; running || d.crew.start(func() { d.work(key) }) {
		d.queues[key] = append(queue, submission{job, sink})
	}
}

func (d *disk) work(key port.Sink) {
	for {
		d.mu.Lock()
		queue := d.queues[key]
		if len(queue) == 0 {
			delete(d.queues, key)
			d.mu.Unlock()
			return
		}
		d.queues[key] = nil
		d.mu.Unlock()
		for _, s := range queue {
			d.run(s.job)
			s.sink.Post(s.job)
		}
	}
}

func (d *disk) run(job *port.Job) {
	job.Done = 0
	folder, err := d.open()
	for err == nil && job.Done < len(job.Ops) {
		if err = folder.apply(&job.Ops[job.Done]); err == nil {
			job.Done++
		}
	}
	if outOfSpace(err) {
		err = fmt.Errorf("%w: %w", port.ErrNoSpace, err)
	}
	job.Err = err
}

// open tries afresh after a failure, since the other process may have gone.
func (d *disk) open() (_ *folder, err error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	if d.folder == nil {
		d.folder, err = openFolder(d.path)
	}
	return d.folder, err
}

// close is called once no job can be running.
func (d *disk) close() {
	if d.folder != nil {
		d.folder.close()
	}
}
