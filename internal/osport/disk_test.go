package osport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
)

func submit(t *testing.T, s *System, ops ...port.Op) *port.Job {
	done := newMailbox()
	s.Host().Disk.Submit(&port.Job{Ops: ops}, done)
	return await[*port.Job](t, done)
}

func TestFolderIsMadeLateAndLocked(t *testing.T) {
	options := Options{DataDir: filepath.Join(t.TempDir(), "state", "7500")}
	first, second := newSystem(t, options), newSystem(t, options)
	if _, err := os.Stat(options.DataDir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before any job: %v", err)
	}
	if job := submit(t, first, port.Op{Verb: port.Write, Path: "a", Data: []byte("abc")}); job.Err != nil {
		t.Fatal(job.Err)
	}
	list := port.Op{Verb: port.List, Path: "."}
	if job := submit(t, second, list); !errors.Is(job.Err, port.ErrLocked) {
		t.Errorf("a second user got %v", job.Err)
	}
	first.Close()
	if job := submit(t, second, list); job.Err != nil || !reflect.DeepEqual(job.Ops[0].Entries, []port.Entry{{Name: "a", Size: 3}}) {
		t.Errorf("after the first had gone: %+v", job)
	}
}

func TestKeptFilesFollowRenameAndRemove(t *testing.T) {
	job := submit(t, newSystem(t, Options{DataDir: t.TempDir()}),
		port.Op{Verb: port.Write, Path: "log", Data: []byte("old")},
		port.Op{Verb: port.Write, Path: "next", Data: []byte("new")},
		port.Op{Verb: port.Sync, Path: "next"},
		port.Op{Verb: port.Rename, Path: "next", To: "log"},
		port.Op{Verb: port.SyncDir, Path: "."},
		port.Op{Verb: port.Read, Path: "log", Data: make([]byte, 10)},
		port.Op{Verb: port.Remove, Path: "log"},
		port.Op{Verb: port.Read, Path: "log", Data: make([]byte, 10)},
	)
	if job.Done != 7 || !errors.Is(job.Err, fs.ErrNotExist) || string(job.Ops[5].Data) != "new" {
		t.Errorf("did %d operations, read %q, and ended with %v", job.Done, job.Ops[5].Data, job.Err)
	}
}

func TestDescriptorsAreBounded(t *testing.T) {
	s := newSystem(t, Options{DataDir: t.TempDir()})
	var ops []port.Op
	for i := range 2 * keptFiles {
		ops = append(ops, port.Op{Verb: port.Write, Path: fmt.Sprint(i), Data: []byte("x")})
	}
	if job := submit(t, s, ops...); job.Err != nil || len(s.disk.folder.files) != keptFiles {
		t.Errorf("%d files are open (%v), want %d", len(s.disk.folder.files), job.Err, keptFiles)
	}
}

func TestPathsStayInTheFolder(t *testing.T) {
	outer := t.TempDir()
	job := submit(t, newSystem(t, Options{DataDir: filepath.Join(outer, "data")}), port.Op{Verb: port.Write, Path: "../out"})
	if _, err := os.Stat(filepath.Join(outer, "out")); job.Err == nil || err == nil {
		t.Errorf("the job ended with %v, and the file outside with %v", job.Err, err)
	}
}
