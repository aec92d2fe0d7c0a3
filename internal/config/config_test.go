package config

import (
	"context"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/daemon"
)

// load reads flags, variables and, unless it is empty, a file called rvd.yaml.
func load(t *testing.T, flags, variables, file string) (s *Settings, err error) {
	t.Helper()
	if file != "" {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("rvd.yaml", []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		flags += " -config rvd.yaml"
	}
	command := &cli.Command{Flags: Flags(), HideHelp: true, Action: func(_ context.Context, command *cli.Command) error {
		s, err = Load(command, strings.Fields(variables))
		return nil
	}}
	if err := command.Run(t.Context(), strings.Fields("rvd "+flags)); err != nil {
		t.Fatal(err)
	}
	return s, err
}

func TestSettings(t *testing.T) {
	tcp := func(address string) daemon.Endpoint { return daemon.Endpoint{Network: "tcp", Address: address} }
	for _, tc := range []struct {
		name, flags, variables, file string
		want                         func(*daemon.Config)
	}{
		{"nothing gives the defaults", "", "", "", func(*daemon.Config) {}},
		{"so do an empty variable and an empty key", "", "RVD_PACING=", "pacing:\n", func(*daemon.Config) {}},
		{"so does a file of comments", "", "", "# none\n", func(*daemon.Config) {}},
		{"a flag beats a variable, which beats the file", "-max-clients 1", "RVD_MAX_CLIENTS=2 RVD_UDP_TTL=2", "max-clients: 3\nudp-ttl: 3\nport-offset: 3",
			func(c *daemon.Config) { c.MaxClients, c.TTL, c.PortOffset = 1, 2, 3 }},
		{"a list replaces a weaker one", "-listen 1 -listen tcp:10.0.0.1:2,1", "", "listen: [3, 4]",
			func(c *daemon.Config) { c.Listen = []daemon.Endpoint{tcp(":1"), tcp("10.0.0.1:2")} }},
		{"a flag beats its opposite in the file", "-lead-wc", "", "no-wc: true", func(*daemon.Config) {}},
		{"a switch that is off leaves its neighbour alone", "", "", "no-lead-wc: yes\nno-wc: false",
			func(c *daemon.Config) { c.Wildcards = bus.NoLeadingWildcard }},
		{"RV's plain seconds and bytes", "-reliability 30 -max-consumer-buffer 300000000", "", "",
			func(c *daemon.Config) { c.Reliability, c.MaxBacklog = 30*time.Second, 300_000_000 }},
		{"units", "-reliability 2m -handshake-timeout 0.5 -max-message 1.5MiB", "", "min-pace: 2 mb",
			func(c *daemon.Config) {
				c.Reliability, c.HandshakeTimeout, c.MaxMessage, c.MinPace = 2*time.Minute, time.Second/2, 3<<19, 2_000_000
			}},
		{"RV's unlimited consumer buffer", "-max-consumer-buffer 0", "", "", func(c *daemon.Config) { c.MaxBacklog = c.MaxMemory }},
		{"a leading zero is not octal", "", "", "port-offset: 010", func(c *daemon.Config) { c.PortOffset = 10 }},
		{"pacing by service, in a flag", "-service-pacing 7500=none,7501=Slowest", "", "",
			func(c *daemon.Config) { c.ServicePacing = map[uint16]bus.Pacing{7500: bus.None, 7501: bus.Slowest} }},
		{"pacing by service, in the file", "", "", "service-pacing:\n  7500: none\n",
			func(c *daemon.Config) { c.ServicePacing = map[uint16]bus.Pacing{7500: bus.None} }},
		{"a network keeps its commas", "", "", "default-network: eth0;239.1.1.1,239.1.1.2",
			func(c *daemon.Config) { c.DefaultNetwork = "eth0;239.1.1.1,239.1.1.2" }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			want := defaults().Daemon
			tc.want(&want)
			if got, err := load(t, tc.flags, tc.variables, tc.file); err != nil {
				t.Error(err)
			} else if !reflect.DeepEqual(got.Daemon, want) {
				t.Errorf("got  %+v\nwant %+v", got.Daemon, want)
			}
		})
	}
}

func TestFaultsSayWhereAndWhy(t *testing.T) {
	for _, tc := range []struct{ flags, variables, file, want string }{
		{"-max-message 1,500", "", "", `-max-message "1,500": want bytes without separators`},
		{"-max-message 1.500", "", "", "want bytes without separators"},
		{"-reliability -1s", "", "", "want seconds"},
		{"-udp-ttl 256", "", "", "from 1 to 255"},
		{"-peers 7600", "", "", `"7600" is not HOST:PORT`},
		{"-service-pacing none", "", "", "such as 7500=none"},
		{"-service-pacing 1=none,1=fair", "", "", "service 1 is given twice"},
		{"-listen ,", "", "", "names no address"},
		{"-pacing fair", "RVD_PACING=fast", "", `RVD_PACING "fast"`},
		{"", "RVD_CONFIG=absent.yaml", "", "absent.yaml"},
		{"", "", "# a\r\n# b\r\nrelability: 5\r\n", `rvd.yaml:3: unknown key "relability"; did you mean "reliability"?`},
		{"", "", "pacing: fair\nmax-clients: many", `rvd.yaml:2: max-clients "many"`},
		{"", "", "max-clients: 1\nMAX_CLIENTS: 2", "rvd.yaml:2: max-clients is given twice"},
		{"", "", "pacing: [fair, none]", "rvd.yaml:1: pacing: want a single value"},
		{"", "", "no-wc:\n", "rvd.yaml:1: no-wc: want true or false"},
		{"", "", "pacing: fair\nreliability:\u00a030\n", `in "reliability:\u00a030"`},
		{"-max-clients 5", "", "pacing: fair\nmax-message: 2GiB", `rvd.yaml:2: max-message "2GiB": the message limit`},
		{"-peers host-b:7600", "", "", "set peer-listen"},
		{"", "", "pacing:fair", "a space after the colon"},
		{"", "", "pacing: fair\nlisten: [1, 2", "rvd.yaml:2: "},
		{"", "", strings.Repeat("#", maxFileSize+1), "over 1 MiB"},
	} {
		t.Run(tc.want, func(t *testing.T) {
			if _, err := load(t, tc.flags, tc.variables, tc.file); !strings.Contains(fmt.Sprint(err), tc.want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "listen:\n  - 7501\npacing: none\nmax-message: 1MiB\n"
	want, err := load(t, "", "", clean)
	if err != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, file := range map[string]string{
		"CRLF":        strings.ReplaceAll(clean, "\n", "\r\n"),
		"BOM":         "\ufeff" + clean,
		"UTF-16":      wide,
		"capitals":    strings.ToUpper(clean),
		"underscores": strings.ReplaceAll(clean, "max-", "max_"),
		"blank lines": "\n---\n" + strings.ReplaceAll(clean, "\n", "  \n\n"),
	} {
		t.Run(name, func(t *testing.T) {
			if got, err := load(t, "", "", file); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestDefaultsReadBack(t *testing.T) {
	s := defaults()
	for _, row := range table(s) {
		if row.value.initial != "" {
			if err := row.value.set(row.value.initial); err != nil {
				t.Errorf("-%s %s: %v", row.name, row.value.initial, err)
			}
		}
	}
	if !reflect.DeepEqual(s, defaults()) {
		t.Errorf("the defaults that help shows give\n%+v, not\n%+v", s, defaults())
	}
}

var update = flag.Bool("update", false, "rewrite the table in docs/rvd.md")

const manual = "../../docs/rvd.md"

func readManual(t *testing.T) string {
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

func TestManualListsTheSettings(t *testing.T) {
	const head = "| Flag | Default | Meaning |\n|---|---|---|\n"
	var rows []string
	for _, d := range Describe() {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |", d.Flag, d.Default, d.Help))
	}
	want := strings.Join(rows, "\n")
	before, rest, _ := strings.Cut(readManual(t), head)
	got, after, _ := strings.Cut(rest, "\n\n")
	if *update {
		if err := os.WriteFile(manual, []byte(before+head+want+"\n\n"+after), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Error("the table in docs/rvd.md is stale; run: go test ./internal/config -run Manual -update")
	}
}

func TestManualsFileIsValid(t *testing.T) {
	_, rest, _ := strings.Cut(readManual(t), "```yaml\n")
	file, _, _ := strings.Cut(rest, "```")
	if s, err := load(t, "", "", file); err != nil || s.Daemon.ServicePacing[7522] != bus.None {
		t.Errorf("got %+v, %v", s, err)
	}
}
