package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
)

// bug is one planted bug.
type bug struct {
	About    string `yaml:"about"`
	File     string `yaml:"file"`
	Find     string `yaml:"find"`
	Replace  string `yaml:"replace"`
	Scenario string `yaml:"scenario"`
	Seed     uint64 `yaml:"seed"`

	name, path string
}

// loadBugs reads the named bugs, or all, of the module at root.
func loadBugs(root string, names []string) ([]bug, error) {
	folder := filepath.Join(root, "properties", "mutants", "bugs")
	if len(names) == 0 {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
		}
	}
	var bugs []bug
	for _, name := range names {
		b := bug{name: name, path: filepath.Join(folder, name+".yaml")}
		text, err := readText(b.path)
		if err != nil {
			return nil, err
		}
		if err := yaml.UnmarshalWithOptions([]byte(text), &b, yaml.Strict()); err != nil {
			return nil, fmt.Errorf("%s: %w", b.path, err)
		}
		bugs = append(bugs, b)
	}
	return bugs, nil
}

// readText reads a file as a checkout on any system has it.
func readText(path string) (string, error) {
	text, err := os.ReadFile(path)
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

// plant returns the source of the bug's file, with the bug in it.
func (b bug) plant(root string) (string, error) {
	source, err := readText(filepath.Join(root, b.File))
	if err != nil {
		return "", err
	}
	if n := strings.Count(source, b.Find); n != 1 || b.Find == b.Replace {
		return "", fmt.Errorf("the edit no longer applies: %s has %q %d times, and must have it once", b.File, b.Find, n)
	}
	return strings.Replace(source, b.Find, b.Replace, 1), nil
}

var seedLine = regexp.MustCompile(`(?m)^seed:.*\n?`)

// record writes the seed that catches the bug into its file.
func (b bug) record(seed uint64) error {
	text, err := readText(b.path)
	if err != nil {
		return err
	}
	text = fmt.Sprintf("%s\nseed: %d\n", strings.TrimRight(seedLine.ReplaceAllString(text, ""), "\n"), seed)
	return os.WriteFile(b.path, []byte(text), 0o644)
}
