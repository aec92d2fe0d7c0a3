//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/properties/testhost"
)

func recipesOf(t *testing.T, page string) []recipe {
	t.Helper()
	text, err := os.ReadFile(page)
	check(t, err)
	recipes, err := parseRecipes(string(text))
	if err != nil {
		t.Fatalf("%s: %v", page, err)
	}
	return recipes
}

func TestTheManualsRecipesWork(t *testing.T) {
	need(t, noHosts)
	pages, err := filepath.Glob(checkout + "/docs/*.md")
	check(t, err)
	if len(recipesOf(t, checkout+"/README.md")) == 0 {
		t.Error("README.md marks no block to be run")
	}
	for _, page := range append(pages, checkout+"/README.md") {
		for _, r := range recipesOf(t, page) {
			t.Run(filepath.Base(page)+"/"+r.heading, func(t *testing.T) {
				r.follow(t, copyOfCheckout(t), filepath.Dir(program(t, "rvd")))
			})
		}
	}
}

// run runs a command on this machine, and returns its standard output.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}

// copyOfCheckout is what a clone would hold if all were committed now.
func copyOfCheckout(t *testing.T) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		need(t, fmt.Errorf("%w: sudo apt-get install git", err))
	}
	// The path is the same each time, so that Go's build cache knows the copy.
	home := filepath.Join(os.TempDir(), "home")
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	clone := filepath.Join(home, "rvbus")
	files := run(t, checkout, nil, "git", "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(strings.TrimSuffix(files, "\x00"), "\x00") {
		content, err := os.ReadFile(filepath.Join(checkout, name))
		if !os.IsNotExist(err) { // deleted, and not yet committed
			check(t, err)
			save(t, filepath.Join(clone, name), string(content))
		}
	}
	return clone
}

func save(t *testing.T, file, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(file), 0o755))
	check(t, os.WriteFile(file, []byte(content), 0o755))
}

// offline points the go command at the modules that this machine has, since a
// test host has no way out.
func offline(t *testing.T) []string {
	t.Helper()
	run(t, checkout, nil, "go", "mod", "download")
	cache := run(t, checkout, nil, "go", "env", "GOMODCACHE")
	return []string{"GOPROXY=file://" + cache + "/cache/download", "GOSUMDB=off"}
}

// follow does as a reader would, in dir, with the programs in bin on the path.
func (r recipe) follow(t *testing.T, dir, bin string) {
	hosts := map[string]*testhost.Host{}
	names := "127.0.0.1 localhost\n"
	for _, h := range newLAN(t).Hosts(3) {
		hosts[h.Name] = h
		names += fmt.Sprintf("%s host-%s\n", h.Addr, h.Name)
	}
	hostsFile, installed := filepath.Join(t.TempDir(), "hosts"), t.TempDir()
	save(t, hostsFile, names)
	env := append(append(os.Environ(), offline(t)...), "GOBIN="+installed, "PATH="+installed+":"+bin+":"+os.Getenv("PATH"))
	testhost.NameHosts(t, hostsFile)

	shells := make([]*testhost.Process, len(r.blocks))
	for i, b := range r.blocks {
		if b.name != "" {
			save(t, filepath.Join(dir, b.dir, b.name), b.text)
			continue
		}
		shell := exec.Command("sh")
		shell.Dir = filepath.Join(dir, b.dir)
		shell.Env = append(slices.Clip(env), "XDG_STATE_HOME="+filepath.Join(installed, b.host))
		check(t, os.MkdirAll(shell.Dir, 0o755))
		shells[i] = b.typeInto(t, hosts[b.host], shell)
	}
	for i, b := range r.blocks {
		for _, text := range b.expect {
			shells[i].Await(regexp.QuoteMeta(text))
		}
	}
}

// typeInto runs the block. After starting a program in the background, the
// shell waits for a line of input, which comes when the program is ready.
func (b block) typeInto(t *testing.T, host *testhost.Host, shell *exec.Cmd) *testhost.Process {
	t.Helper()
	const finished = "the block has finished"
	background := regexp.MustCompile(`(?m)([^&]&)[ \t]*(#.*)?$`)
	// The shell stays, so that killing it also ends what it left running.
	script := background.ReplaceAllString(b.text, "$1\nread -r _") + "echo " + finished + "\nread -r _"
	shell.Args = append(shell.Args, "-ec", `trap 'kill 0' EXIT`+"\n"+script)
	keyboard, err := shell.StdinPipe()
	check(t, err)
	p := host.StartCommand(shell)
	for n := range len(background.FindAllString(b.text, -1)) {
		p.AwaitNth(`\bready\b|Listening`, n+1)
		_, err := io.WriteString(keyboard, "\n")
		check(t, err)
	}
	if b.until != "" {
		p.Await(regexp.QuoteMeta(b.until))
	} else {
		p.Await(finished)
	}
	return p
}
