package sim

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
)

// Source gives the scenario for each seed.
type Source struct {
	Name, About string
	// Scenario ignores the seed if the source is a file. Its result is shared,
	// and must not be changed.
	Scenario func(seed uint64) *Scenario
}

//go:embed scenarios/*.yaml
var builtinFiles embed.FS

// Builtins returns the scenarios that have names, "default" first.
func Builtins() []Source { return append([]Source(nil), builtins()...) }

var builtins = sync.OnceValue(func() []Source {
	sources := []Source{{"default", "The seed picks the site, the settings, the workload and the faults.", Generate}}
	sources = append(sources, seededSources...)
	files, _ := builtinFiles.ReadDir("scenarios") // embedded, so it is there
	for _, file := range files {
		text, _ := builtinFiles.ReadFile("scenarios/" + file.Name())
		sources = append(sources, fixed(strings.TrimSuffix(file.Name(), ".yaml"), mustParse(text)))
	}
	return sources
})

// seededSources are the built-in scenarios, beside the default, that a seed draws.
var seededSources []Source

func registerSource(name, about string, generate func(seed uint64) *Scenario) {
	seededSources = append(seededSources, Source{name, about, generate})
}

func fixed(name string, s *Scenario) Source {
	return Source{name, s.About, func(uint64) *Scenario { return s }}
}

const largestFile = 1 << 20

// Load returns a built-in scenario, or else reads the file of that name.
func Load(nameOrFile string) (Source, error) {
	var names []string
	for _, src := range builtins() {
		if nameOrFile == "" || strings.EqualFold(nameOrFile, src.Name) {
			return src, nil
		}
		names = append(names, src.Name)
	}
	file, err := os.Open(nameOrFile)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrFile, `./\`) {
		return Source{}, unknown("scenario", nameOrFile, names)
	} else if err != nil {
		return Source{}, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if err != nil {
		return Source{}, err
	}
	if len(text) > largestFile {
		return Source{}, fmt.Errorf("%s is over 1 MiB, the limit for a scenario", nameOrFile)
	}
	s, err := Parse(nameOrFile, text)
	if err != nil {
		return Source{}, err
	}
	return fixed(nameOrFile, s), nil
}
