package contract

import (
	"errors"
	"io/fs"
	"slices"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

func write(path string, offset int64, text string) port.Op {
	return port.Op{Verb: port.Write, Path: path, Offset: offset, Data: []byte(text)}
}

func op(verb port.Verb, path string) port.Op { return port.Op{Verb: verb, Path: path} }
func rename(from, to string) port.Op         { return port.Op{Verb: port.Rename, Path: from, To: to} }

func truncate(path string, length int64) port.Op {
	return port.Op{Verb: port.Truncate, Path: path, Offset: length}
}

func (r *rig) submit(disk port.Disk, ops ...port.Op) *port.Job {
	r.Helper()
	job, p := &port.Job{Ops: ops}, r.probe()
	if disk.Submit(job, p); take[*port.Job](p) != job {
		r.Fatal("another job was posted")
	}
	return job
}

func (r *rig) do(ops ...port.Op) []port.Op {
	r.Helper()
	job := r.submit(r.Disk, ops...)
	if job.Err != nil || job.Done != len(ops) {
		r.Fatalf("%d of %d operations were done: %v", job.Done, len(ops), job.Err)
	}
	return job.Ops
}

func (r *rig) read(path string, offset int64, most int) string {
	r.Helper()
	return string(r.do(port.Op{Verb: port.Read, Path: path, Offset: offset, Data: make([]byte, most)})[0].Data)
}

func TestWhatAFileHolds(t *testing.T) {
	for _, tc := range []struct {
		name string
		ops  []port.Op
		want string
	}{
		{"a write makes the file", []port.Op{write("f", 0, "abc")}, "abc"},
		{"so does an empty write", []port.Op{write("f", 0, "")}, ""},
		{"a write replaces only its own bytes", []port.Op{write("f", 0, "abcd"), write("f", 1, "XY")}, "aXYd"},
		{"a hole reads as zeros", []port.Op{write("f", 2, "c")}, "\x00\x00c"},
		{"truncate shortens", []port.Op{write("f", 0, "abc"), truncate("f", 1)}, "a"},
		{"truncate lengthens with zeros", []port.Op{write("f", 0, "abc"), truncate("f", 1), truncate("f", 3)}, "a\x00\x00"},
		{"syncs change nothing", []port.Op{write("f", 0, "abc"), op(port.Sync, "f"), op(port.SyncDir, ".")}, "abc"},
		{"rename replaces", []port.Op{write("f", 0, "older"), write("g", 0, "new"), rename("g", "f")}, "new"},
		{"a renamed file leaves its name free", []port.Op{write("f", 0, "older"), rename("f", "g"), write("f", 0, "new")}, "new"},
		{"a removed file starts afresh", []port.Op{write("f", 0, "older"), op(port.Remove, "f"), write("f", 0, "new")}, "new"},
		{"rename crosses folders", []port.Op{op(port.MakeDir, "d"), write("d/g", 0, "abc"), op(port.SyncDir, "d"), rename("d/g", "f")}, "abc"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			eachWorld(t, func(r *rig) {
				r.do(slices.Clone(tc.ops)...)
				if got := r.read("f", 0, 100); got != tc.want {
					r.Errorf("the file holds %q, want %q", got, tc.want)
				}
			})
		})
	}
}

func TestReadIsShortenedAtTheEnd(t *testing.T) {
	eachWorld(t, func(r *rig) {
		r.do(write("f", 0, "abcdef"))
		for offset, want := range map[int64]string{0: "abcd", 2: "cdef", 4: "ef", 6: "", 60: ""} {
			if got := r.read("f", offset, 4); got != want {
				r.Errorf("four bytes at %d are %q, want %q", offset, got, want)
			}
		}
	})
}

func TestListIsSortedByName(t *testing.T) {
	eachWorld(t, func(r *rig) {
		if got := r.do(op(port.List, "."))[0].Entries; len(got) != 0 {
			r.Errorf("a new data folder holds %v", got)
		}
		r.do(write("c", 0, "123"), op(port.MakeDir, "b"), write("b/inner", 0, "1"), op(port.MakeDir, "b"), write("a", 0, ""),
			op(port.MakeDir, "gone"), op(port.Remove, "gone"))
		for path, want := range map[string][]port.Entry{
			".": {{Name: "a"}, {Name: "b", Dir: true}, {Name: "c", Size: 3}},
			"b": {{Name: "inner", Size: 1}},
		} {
			if got := r.do(op(port.List, path))[0].Entries; !slices.Equal(got, want) {
				r.Errorf("%s holds %v, want %v", path, got, want)
			}
		}
	})
}

func TestJobStopsAtItsFirstError(t *testing.T) {
	eachWorld(t, func(r *rig) {
		r.do(op(port.MakeDir, "full"), write("full/f", 0, "x"))
		for _, tc := range []struct {
			op      port.Op
			missing bool
		}{
			{port.Op{Verb: port.Read, Path: "none", Data: make([]byte, 1)}, true},
			{write("none/f", 0, "x"), true},
			{op(port.Sync, "none"), true},
			{op(port.SyncDir, "none"), true},
			{op(port.MakeDir, "none/d"), true},
			{op(port.List, "none"), true},
			{truncate("none", 0), true},
			{rename("none", "f"), true},
			{rename("full/f", "none/f"), true},
			{op(port.Remove, "none"), true},
			{op(port.Remove, "full"), false},
			{op(port.MakeDir, "full/f"), false},
			{op(port.List, "full/f"), false},
			{write("full", 0, "x"), false},
			{write("full/f", -1, "x"), false},
			{write("../outside", 0, "x"), false},
		} {
			job := r.submit(r.Disk, write("mark", 0, "before"), tc.op, write("mark", 0, "after!"))
			if job.Done != 1 || job.Err == nil || errors.Is(job.Err, fs.ErrNotExist) != tc.missing || r.read("mark", 0, 9) != "before" {
				r.Errorf("verb %d on %q: %d done, error %v", tc.op.Verb, tc.op.Path, job.Done, job.Err)
			}
		}
	})
}

func TestJobsOfOneSinkKeepTheirOrder(t *testing.T) {
	eachWorld(t, func(r *rig) {
		p := r.probe()
		const letters = "abcdefghij"
		for i := range letters {
			job := &port.Job{Tag: i, Ops: []port.Op{write("f", int64(i), string(slices.Repeat([]byte{letters[i]}, len(letters)-i)))}}
			if i%3 == 0 {
				job.Ops = slices.Insert(job.Ops, 0, op(port.SyncDir, "."))
			}
			r.Disk.Submit(job, p)
		}
		for i := range letters {
			if job := take[*port.Job](p); job.Tag != i || job.Err != nil {
				r.Fatalf("in place %d came job %v, with error %v", i, job.Tag, job.Err)
			}
		}
		if got := r.read("f", 0, 100); got != letters {
			r.Errorf("the file holds %q", got)
		}
	})
}

func TestFolderIsLockedFromTheFirstJobUntilExit(t *testing.T) {
	eachWorld(t, func(r *rig) {
		idle, _ := r.start()
		r.do(write("f", 0, "never synced"))
		if job := r.submit(idle.Disk, write("f", 0, "intruder")); !errors.Is(job.Err, port.ErrLocked) || job.Done != 0 {
			r.Errorf("a second process did %d operations, with error %v", job.Done, job.Err)
		}
		r.exit()
		r.Host, r.exit = r.start()
		if got := r.read("f", 0, 100); got != "never synced" {
			r.Errorf("after a restart the file holds %q", got)
		}
	})
}
