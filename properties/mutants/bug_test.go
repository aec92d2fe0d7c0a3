package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// This takes no build, so a change that disarms a bug fails the ordinary tests.
func TestEveryBugStillApplies(t *testing.T) {
	bugs, err := loadBugs("../..", nil)
	if err != nil || len(bugs) < 12 {
		t.Fatalf("loaded %d bugs: %v", len(bugs), err)
	}
	for _, b := range bugs {
		if _, err := b.plant("../.."); err != nil {
			t.Errorf("%s: %v", b.name, err)
		}
		if b.About == "" || b.Seed == 0 {
			t.Errorf("%s needs `about`, and a seed from -record", b.name)
		}
	}
}

func TestAnEditMustApplyExactlyOnce(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "f.go"), []byte("a b b\r\nc"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := (bug{File: "f.go", Find: "b\nc", Replace: "x"}).plant(root); got != "a b x" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, find := range []string{"b", "z", ""} {
		if _, err := (bug{File: "f.go", Find: find, Replace: "x"}).plant(root); err == nil || !strings.Contains(err.Error(), "no longer applies") {
			t.Errorf("finding %q gave %v", find, err)
		}
	}
}

func TestRecordingReplacesTheSeed(t *testing.T) {
	b := bug{path: filepath.Join(t.TempDir(), "bug.yaml")}
	if err := os.WriteFile(b.path, []byte("seed: 1\nabout: A bug."), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := b.record(42); err != nil {
		t.Fatal(err)
	}
	if got, _ := readText(b.path); got != "about: A bug.\nseed: 42\n" {
		t.Errorf("the file is now %q", got)
	}
}
