package arbiter

import (
	"errors"
	"fmt"
	"hash/crc32"

	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/lease"
)

// A voter's whole state is one file, which is replaced at each change. The log
// has only grants and their ends, which are rare, so this costs little; and the
// file is always compacted, never torn, and safe to write again after a failure.
const (
	fileName    = "arbiter"
	fileMagic   = "RVBUSAF"
	fileVersion = 1
	fileHeader  = len(fileMagic) + 1 + 16
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// saved is the file's content.
type saved struct {
	lease.Status
	hard *pb.HardState
	// snapshot has the table as far as the log was applied, and entries the rest.
	snapshot *pb.Snapshot
	entries  []*pb.Entry
}

func (s saved) encode() []byte {
	b := be.AppendUint64(be.AppendUint64(append([]byte(fileMagic), fileVersion), s.ID), s.Cluster)
	// Raft's own message for storage has just these fields.
	b = marshal(b, &pb.Message{
		Term: new(s.hard.GetTerm()), Vote: new(s.hard.GetVote()), Commit: new(s.hard.GetCommit()),
		Snapshot: s.snapshot, Entries: s.entries,
	})
	return be.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

func parseFile(b []byte) (saved, error) {
	if len(b) <= len(fileMagic) || string(b[:len(fileMagic)]) != fileMagic {
		return saved{}, errors.New("it is not an arbiter's file")
	}
	if version := b[len(fileMagic)]; version != fileVersion {
		return saved{}, fmt.Errorf("it has version %d, and this release reads version %d", version, fileVersion)
	}
	var m pb.Message
	end := len(b) - 4
	if end < fileHeader || be.Uint32(b[end:]) != crc32.Checksum(b[:end], castagnoli) || proto.Unmarshal(b[fileHeader:end], &m) != nil {
		return saved{}, errDamaged
	}
	return saved{
		Status: lease.Status{ID: be.Uint64(b[fileHeader-16:]), Cluster: be.Uint64(b[fileHeader-8:])},
		hard:   &pb.HardState{Term: m.Term, Vote: m.Vote, Commit: m.Commit}, snapshot: m.Snapshot, entries: m.Entries,
	}, nil
}

func marshal(dst []byte, m proto.Message) []byte {
	dst, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend(dst, m)
	must(err)
	return dst
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// replaceFile returns the job that makes content the file, durably.
func replaceFile(content []byte) *port.Job {
	const draft = fileName + ".new"
	return &port.Job{Ops: []port.Op{
		{Verb: port.Write, Path: draft, Data: content},
		{Verb: port.Truncate, Path: draft, Offset: int64(len(content))},
		{Verb: port.Sync, Path: draft},
		{Verb: port.Rename, Path: draft, To: fileName},
		{Verb: port.SyncDir, Path: "."},
	}}
}
