package arbiter

import (
	"bytes"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/rvbus/rvbus/proto/lease"
)

var update = flag.Bool("update", false, "write the sample of the present version")

const sample = "testdata/arbiter-v1"

var dispatch = holding{Role: lease.Role{Service: 7500, Group: "DISPATCH"}, member: 9, goal: 1, term: time.Second}

func TestTheSampleOfVersion1IsRead(t *testing.T) {
	if *update {
		table := newTable()
		table.last = 41
		table.apply(dispatch)
		must(os.WriteFile(sample, saved{
			Status: lease.Status{ID: 1, Cluster: 77}, hard: &pb.HardState{Term: new(uint64(3)), Vote: new(uint64(5)), Commit: new(uint64(6))},
			snapshot: &pb.Snapshot{Data: table.encode(), Metadata: &pb.SnapshotMetadata{
				Index: new(uint64(6)), Term: new(uint64(3)), ConfState: &pb.ConfState{Voters: []uint64{1, 3, 5}},
			}},
			entries: []*pb.Entry{{Index: new(uint64(7)), Term: new(uint64(3)), Data: table.roles[dispatch.Role][0].append(nil)}},
		}.encode(), 0o644))
	}
	content, err := os.ReadFile(sample)
	must(err)
	s, err := parseFile(content)
	must(err)
	table, err := parseTable(s.snapshot.GetData())
	must(err)
	want := dispatch
	want.token = 42
	if s.ID != 1 || s.Cluster != 77 || s.hard.GetVote() != 5 || len(s.entries) != 1 || !slices.Equal(table.roles[dispatch.Role], []holding{want}) {
		t.Fatalf("read %+v with %+v", s, table)
	}
	end, _, err := parseHolding(s.entries[0].GetData())
	must(err)
	if table.apply(end); table.apply(dispatch) != 43 {
		t.Errorf("after the end of token 42 the table is %+v", table)
	}

	for i := range content {
		damaged := bytes.Clone(content)
		damaged[i] ^= 4
		if _, err := parseFile(damaged); err == nil || i == len(fileMagic) && !strings.Contains(err.Error(), "version 5") {
			t.Errorf("with byte %d changed: %v", i, err)
		}
		if _, err := parseFile(content[:i]); err == nil {
			t.Errorf("the first %d bytes were taken for the whole", i)
		}
	}
}

func TestTheLowestGoalHolds(t *testing.T) {
	table, other := newTable(), dispatch
	other.member, other.goal = 10, 2
	if table.apply(dispatch) != 1 || table.apply(other) != 0 {
		t.Errorf("a member with a goal of 2 got a lease beside one with a goal of 1: %+v", table)
	}
}

func TestAFullTableFitsARecordAndGrantsNoMore(t *testing.T) {
	table, h := newTable(), dispatch
	h.Group = strings.Repeat("G", 160)
	for h.Service = 0; table.apply(h) != 0; h.Service++ {
	}
	if size := len(table.encode()); table.size != maxLeases || size > lease.MaxRecord/2 {
		t.Errorf("%d leases take %d bytes", table.size, size)
	}
}
