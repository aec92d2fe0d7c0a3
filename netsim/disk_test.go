package netsim_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/netsim"
)

// store is a process that uses its disk.
type store struct {
	*site
	m *netsim.Machine
	p *netsim.Process
}

func newStore(t *testing.T, seed uint64) *store {
	s := newSite(t, seed)
	m := s.machine()
	return &store{s, m, m.Start("store")}
}

func (s *store) try(ops ...port.Op) *port.Job {
	job, done := &port.Job{Ops: ops}, false
	s.p.Host().Disk.Submit(job, sinkFunc(func(any) { done = true }))
	if ok, err := s.RunUntil(s.Now()+time.Hour, func() bool { return done }); !ok {
		s.Fatalf("the job never finished: %v", err)
	}
	return job
}

func (s *store) do(ops ...port.Op) {
	s.Helper()
	s.must(s.try(ops...).Err)
}

func (s *store) crash() {
	s.m.Crash()
	s.p = s.m.Start("store")
}

// read returns nil for a file that is not there.
func (s *store) read(path string) []byte {
	job := s.try(port.Op{Verb: port.Read, Path: path, Data: make([]byte, 1<<14)})
	if job.Err != nil {
		return nil
	}
	return job.Ops[0].Data
}

func write(path string, offset int64, p []byte) port.Op {
	return port.Op{Verb: port.Write, Path: path, Offset: offset, Data: p}
}

func syncFile(path string) port.Op   { return port.Op{Verb: port.Sync, Path: path} }
func syncFolder(path string) port.Op { return port.Op{Verb: port.SyncDir, Path: path} }
func rename(from, to string) port.Op { return port.Op{Verb: port.Rename, Path: from, To: to} }

// outcomes fails unless the seeds between them give just the wanted results.
func outcomes(t *testing.T, run func(*store) string, want ...string) {
	t.Helper()
	seen := map[string]bool{}
	for seed := range uint64(500) {
		seen[run(newStore(t, seed))] = true
	}
	if got := slices.Sorted(maps.Keys(seen)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("the outcomes were %q, want %q", got, want)
	}
}

// sectors has a letter for each sector: its byte if all are equal.
func sectors(p []byte) (letters string) {
	for sector := range slices.Chunk(p, 512) {
		if bytes.Count(sector, sector[:1]) != 512 {
			return "a torn sector"
		}
		letters += string(max(sector[0], '0'))
	}
	return letters
}

func sector(letter string, n int) []byte { return bytes.Repeat([]byte(letter), n*512) }

func TestCrashKeepsWhatWasSyncedAndAnySectorsOfTheRest(t *testing.T) {
	outcomes(t, func(s *store) string {
		s.do(write("f", 0, sector("a", 2)), syncFile("f"), syncFolder("."))
		synced := !s.m.Disk.Unsynced()
		s.do(write("f", 512, sector("b", 3)))
		if !synced || !s.m.Disk.Unsynced() {
			return "Unsynced is wrong"
		}
		s.crash()
		return sectors(s.read("f"))
	}, "aa", "ab", "abb", "abbb", "aa00", "aa0b", "aab0", "aabb", "ab00", "ab0b", "abb0")
}

func TestCrashKeepsANameOnlyOnceItsFolderIsSynced(t *testing.T) {
	create := []port.Op{{Verb: port.MakeDir, Path: "d"}, write("d/f", 0, []byte("x")), syncFile("d/f")}
	for _, tc := range []struct {
		syncs []port.Op
		want  []string
	}{
		{nil, []string{"", "x"}},
		{[]port.Op{syncFolder("d")}, []string{"", "x"}},
		{[]port.Op{syncFolder(".")}, []string{"", "x"}},
		{[]port.Op{syncFolder("d"), syncFolder(".")}, []string{"x"}},
	} {
		outcomes(t, func(s *store) string {
			s.do(slices.Concat(create, tc.syncs)...)
			s.crash()
			return string(s.read("d/f"))
		}, tc.want...)
	}
}

func TestRenameIsOneStepAcrossACrash(t *testing.T) {
	outcomes(t, func(s *store) string {
		s.do(write("f", 0, []byte("old")), write("next", 0, []byte("new")), syncFile("f"), syncFile("next"), syncFolder("."))
		s.do(rename("next", "f"), write("next", 0, []byte("third")), syncFile("next"))
		s.crash()
		return fmt.Sprintf("%s,%s", s.read("f"), s.read("next"))
	}, "old,new", "new,", "new,third")
}

func TestUnsyncedRemovalMayBeUndone(t *testing.T) {
	outcomes(t, func(s *store) string {
		s.do(write("f", 0, []byte("x")), syncFile("f"), syncFolder("."), port.Op{Verb: port.Remove, Path: "f"})
		s.crash()
		return fmt.Sprintf("%q %d", s.read("f"), s.m.Disk.Used())
	}, `"" 0`, `"x" 1`)
}

func TestKillStopsAJobBetweenOperationsAndLosesNothing(t *testing.T) {
	outcomes(t, func(s *store) string {
		job := &port.Job{Ops: []port.Op{write("f", 0, []byte("a")), write("f", 1, []byte("b")), write("f", 2, []byte("c"))}}
		s.p.Host().Disk.Submit(job, sinkFunc(func(any) {}))
		s.pass(2 * s.m.Disk.Latency)
		s.p.Kill()
		s.pass(time.Second)
		s.p = s.m.Start("store")
		return fmt.Sprintf("%d %s", job.Done, s.read("f"))
	}, "1 a", "2 ab", "3 abc")
}

func TestFailedSyncMayLoseBytesThatALaterSyncSeemsToKeep(t *testing.T) {
	outcomes(t, func(s *store) string {
		s.do(write("f", 0, sector("a", 1)), syncFolder("."))
		s.m.Disk.SyncFailure = 1
		if err := s.try(syncFile("f")).Err; !errors.Is(err, netsim.ErrIO) {
			return fmt.Sprint(err)
		}
		s.m.Disk.SyncFailure = 0
		s.do(write("f", 512, sector("b", 1)), syncFile("f"))
		before := sectors(s.read("f"))
		s.crash()
		return before + " " + sectors(s.read("f"))
	}, "ab ab", "ab 0b")
}

func TestFullVolumeTakesAPartAndRecovers(t *testing.T) {
	s := newStore(t, 1)
	s.m.Disk.Capacity = 1000
	s.do(write("old", 0, pattern(600)))
	if err := s.try(write("new", 0, pattern(600))).Err; !errors.Is(err, port.ErrNoSpace) || len(s.read("new")) != 400 {
		t.Errorf("got %v, with %d bytes written", err, len(s.read("new")))
	}
	s.do(write("old", 0, pattern(600)), port.Op{Verb: port.Remove, Path: "old"}, write("new", 0, pattern(1000)))
	s.near("the space used", float64(s.m.Disk.Used()), 1000, 0)
}

func TestFlippedBitOutlastsACrash(t *testing.T) {
	s := newStore(t, 1)
	if _, _, ok := s.m.Disk.FlipBit(); ok {
		t.Error("flipped a bit of an empty disk")
	}
	s.do(write("f", 0, make([]byte, 1000)), syncFile("f"), syncFolder("."))
	path, offset, _ := s.m.Disk.FlipBit()
	s.crash()
	if got := s.read("f"); path != "store/f" || got[offset] == 0 || bytes.Count(got, []byte{0}) != 999 {
		t.Errorf("flipped %s at %d, and read %x", path, offset, got)
	}
}

func TestSyncsTakeTheirOwnLatency(t *testing.T) {
	s := newStore(t, 1)
	s.m.Disk.Latency, s.m.Disk.SyncLatency = time.Millisecond, 100*time.Millisecond
	ops := 0
	s.Taps.Disk = func(*netsim.Process, *port.Op, error) { ops++ }
	s.do(slices.Repeat([]port.Op{write("f", 0, nil)}, 100)...)
	s.near("the seconds for 100 writes", s.Now().Seconds(), 0.1, 0.01)
	s.do(slices.Repeat([]port.Op{syncFile("f")}, 100)...)
	s.near("the seconds for 100 syncs", s.Now().Seconds(), 10, 1)
	s.near("the operations tapped", float64(ops), 200, 0)
}
