//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rvbus/rvbus/client/rv"
	"github.com/rvbus/rvbus/properties/testhost"
)

const queueTasks = 100_000

// workshop is four hosts, each with a daemon and an rv work, and a certified
// sender on the first. All workers append to one file, whose order is therefore
// the order in which tasks ran.
type workshop struct {
	t       *testing.T
	daemons []*daemon
	workers []*testhost.Process
	sender  *rv.Certified
	journal string

	read     int
	runs     []int
	distinct int
	seqnos   []uint64
}

func newWorkshop(t *testing.T) *workshop {
	hosts := newLAN(t).Hosts(4)
	w := &workshop{t: t, journal: filepath.Join(t.TempDir(), "tasks"), runs: make([]int, queueTasks), seqnos: make([]uint64, queueTasks)}
	for i, h := range hosts {
		w.daemons = append(w.daemons, startDaemon(t, h, append(multicast.flags(h, hosts), "-data", t.TempDir())...))
		w.workers = append(w.workers, nil)
		w.hire(i)
	}
	for _, worker := range w.workers {
		worker.Await("Listening")
	}
	var err error
	w.sender, err = w.daemons[0].connect().Certify(t.Context(), rv.CertifiedConfig{Name: "sender"})
	check(t, err)
	check(t, w.sender.AddListener(t.Context(), "jobs", "JOB"))
	return w
}

func (w *workshop) hire(i int) {
	w.workers[i] = w.daemons[i].host.Start("sh", "-c", `exec "$0" work -queue jobs -tasks 32 -heartbeat 0.25 -activation 1.5 JOB >>"$1"`,
		program(w.t, "rv"), w.journal)
}

// send sends the tasks of a range, and reports when all have been accepted.
func (w *workshop) send(from, to int) <-chan error {
	outcome := make(chan error, 1)
	go func() {
		var sent []*rv.Acceptance
		var err error
		for n := from; n < to && err == nil; n++ {
			var a *rv.Acceptance
			a, err = w.sender.SendAsync(w.t.Context(), "JOB", map[string]string{"n": strconv.Itoa(n)})
			sent = append(sent, a)
		}
		for i := 0; i < len(sent) && err == nil; i++ {
			_, err = sent[i].Wait(w.t.Context())
		}
		outcome <- err
	}()
	return outcome
}

// await reads the journal until so many tasks have run, and judges each line.
func (w *workshop) await(tasks int) {
	w.t.Helper()
	file, err := os.Open(w.journal)
	check(w.t, err)
	defer file.Close()
	buf := make([]byte, 32<<10)
	for last := time.Now(); ; {
		n, _ := file.ReadAt(buf, int64(w.read)) // it is short at the end
		for line := range bytes.Lines(buf[:bytes.LastIndexByte(buf[:n], '\n')+1]) {
			w.read, last = w.read+len(line), time.Now()
			w.judge(line)
		}
		switch {
		case w.distinct >= tasks && (tasks < queueTasks || n == 0):
			return
		case time.Since(last) > testhost.Patience:
			w.t.Fatalf("only %d of %d tasks have run", w.distinct, tasks)
		case n < len(buf):
			time.Sleep(time.Millisecond)
		}
	}
}

func (w *workshop) judge(line []byte) {
	var task struct {
		Sender      string
		Seqno       uint64
		Redelivered bool
		Fields      []struct{ Value string }
	}
	check(w.t, json.Unmarshal(line, &task))
	n, err := strconv.Atoi(task.Fields[0].Value)
	check(w.t, err)
	if w.runs[n]++; w.runs[n] == 1 {
		w.distinct, w.seqnos[n] = w.distinct+1, task.Seqno
	} else if !task.Redelivered {
		w.t.Fatalf("run %d of a task is not marked: %s", w.runs[n], line)
	}
	if task.Sender != "sender" || task.Seqno != w.seqnos[n] {
		w.t.Fatalf("a task that had the number %d came as %s", w.seqnos[n], line)
	}
}

// finish waits until the ledger has every confirmation, and counts the repeats.
func (w *workshop) finish() (repeats int) {
	w.await(queueTasks)
	eventually(w.t, "the ledger to be empty", func() bool {
		ledgers, err := w.sender.Review(w.t.Context(), "JOB")
		return err == nil && len(ledgers) == 1 && ledgers[0].Messages == 0
	})
	w.await(queueTasks)
	for _, runs := range w.runs {
		repeats += runs - 1
	}
	return repeats
}

// scheduler waits for a worker whose last word is that it has the role.
func (w *workshop) scheduler() (found int) {
	eventually(w.t, "a scheduler", func() bool {
		for found = range w.workers {
			said := w.workers[found].Output()
			if strings.LastIndex(said, "SCHEDULER.ACTIVE") > max(strings.LastIndex(said, "SCHEDULER.INACTIVE"), strings.LastIndex(said, "RVD.DISCONNECTED")) {
				return true
			}
		}
		return false
	})
	return found
}

func TestWithNoKillsEachTaskRunsExactlyOnce(t *testing.T) {
	w := newWorkshop(t)
	accepted := w.send(0, queueTasks/2)
	// A rolling restart, the scheduler first, is no fault.
	first := w.scheduler()
	for i := range w.workers {
		w.await((i + 1) * queueTasks / 12)
		next := (first + i) % len(w.workers)
		w.workers[next].Stop()
		w.hire(next)
		w.workers[next].Await("Listening")
	}
	check(t, <-accepted)
	check(t, <-w.send(queueTasks/2, queueTasks))
	if repeats := w.finish(); repeats != 0 {
		t.Errorf("%d tasks ran again", repeats)
	}
}

func TestEveryTaskIsCompletedThroughThirtyKills(t *testing.T) {
	const kills, share = 30, queueTasks / 31
	w, seed := newWorkshop(t), rand.Uint64()
	t.Log("seed", seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for round := range kills {
		victim := random.IntN(len(w.workers))
		if round%6 == 1 || round%6 == 2 || round%6 == 4 {
			victim = w.scheduler()
		}
		accepted := w.send(round*share, (round+1)*share)
		w.await(round*share + 1 + random.IntN(share/2))
		if round%3 == 2 {
			w.daemons[victim].Kill()
			w.daemons[victim].start()
		} else {
			w.workers[victim].Kill()
			w.hire(victim)
		}
		check(t, <-accepted)
		w.workers[victim].Await("Listening")
	}
	check(t, <-w.send(kills*share, queueTasks))
	t.Logf("%d repeats, all marked", w.finish())
}
