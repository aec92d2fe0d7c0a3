package arbiter

import (
	"fmt"
	"math"
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rvbus/rvbus/actors/port"
)

// This file is a voter's dealings with its disk.

const (
	retrySaveAfter = 250 * time.Millisecond
	// stallAfter is how long a voter goes on taking messages while it cannot save.
	stallAfter = time.Second
	// keptEntries is how far behind a follower may be, and not need a snapshot.
	keptEntries = 8
)

func (v *voter) load() {
	v.Disk.Submit(&port.Job{Ops: []port.Op{{Verb: port.List, Path: "."}}}, v.self)
}

// finished takes a job back. After an error the voter cannot go on.
func (v *voter) finished(now port.Time, job *port.Job) error {
	switch op := job.Ops[0]; {
	case op.Verb == port.Write && job.Err != nil:
		v.Warn(diskFaults, "an arbiter cannot save its state, and does not vote until it can", "reason", job.Err)
		v.retryAt = now.Add(retrySaveAfter)
	case op.Verb == port.Write:
		v.saving, v.durable = nil, true
		v.conclude(now)
	case job.Err != nil:
		return fmt.Errorf("cannot read the data folder: %w", job.Err)
	case op.Verb == port.Read:
		s, err := parseFile(op.Data)
		if err == nil {
			err = v.start(now, s)
		}
		if err != nil {
			return fmt.Errorf("the file %q in the data folder is left as it is: %w", fileName, err)
		}
	default:
		if i := slices.IndexFunc(op.Entries, func(e port.Entry) bool { return e.Name == fileName }); i >= 0 {
			v.Disk.Submit(&port.Job{Ops: []port.Op{{Verb: port.Read, Path: fileName, Data: make([]byte, op.Entries[i].Size)}}}, v.self)
			return nil
		}
		var s saved
		s.ID = v.Rand.Uint64()>>1 | 1 // raft keeps 0 and the highest ids for itself
		v.Log.Info("this is a new arbiter; it takes part once every listed arbiter answers", "id", idText(s.ID))
		return v.start(now, s)
	}
	return nil
}

// start makes the raft node. It saves even a state that it has just read, which
// the last process may have renamed into place and not made durable.
func (v *voter) start(now port.Time, s saved) error {
	v.Status, v.storage, v.desk = s.Status, raft.NewMemoryStorage(), newDesk(newTable())
	if !raft.IsEmptySnap(s.snapshot) {
		if err := v.restore(s.snapshot); err != nil {
			return err
		}
	}
	must(v.storage.SetHardState(s.hard))
	must(v.storage.Append(s.entries))
	var err error
	v.node, err = raft.NewRawNode(&raft.Config{
		ID: s.ID, Storage: v.storage, Applied: v.applied, Logger: raftLog,
		HeartbeatTick: 1, ElectionTick: quorumTicks, PreVote: true, CheckQuorum: true, DisableProposalForwarding: true,
		StepDownOnRemoval: true, MaxSizePerMsg: 64 << 10, MaxInflightMsgs: 64,
	})
	if err == nil {
		v.deferElection(now)
		v.save(now)
	}
	return err
}

func (v *voter) restore(s *pb.Snapshot) error {
	t, err := parseTable(s.GetData())
	if err != nil {
		return err
	}
	v.desk.table, v.applied, v.voters = t, s.GetMetadata().GetIndex(), s.GetMetadata().GetConfState()
	return v.storage.ApplySnapshot(s)
}

// compact makes the snapshot stand for all that has been applied.
func (v *voter) compact() {
	_, err := v.storage.CreateSnapshot(v.applied, v.voters, v.desk.table.encode())
	must(err)
	if first, _ := v.storage.FirstIndex(); v.applied >= first+keptEntries {
		must(v.storage.Compact(v.applied - keptEntries))
	}
}

func (v *voter) save(now port.Time) {
	// Storage in memory fails only for an index that it lacks.
	s := saved{Status: v.Status}
	s.hard, _, _ = v.storage.InitialState()
	s.snapshot, _ = v.storage.Snapshot()
	if last, _ := v.storage.LastIndex(); last > v.applied {
		var err error
		s.entries, err = v.storage.Entries(v.applied+1, last+1, math.MaxUint64)
		must(err)
	}
	v.saving, v.savingSince = s.encode(), now
	v.Disk.Submit(replaceFile(v.saving), v.self)
}

func (v *voter) retrySave(now port.Time) {
	if v.retryAt != 0 && now >= v.retryAt {
		v.retryAt = 0
		v.Disk.Submit(replaceFile(v.saving), v.self)
	}
}

func (v *voter) stalled(now port.Time) bool {
	return !v.durable || v.saving != nil && now >= v.savingSince.Add(stallAfter)
}
