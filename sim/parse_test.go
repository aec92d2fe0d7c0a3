package sim

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const site = `# One desk on a bad link.
duration: 5s
network: {latency: 200us, rate: 1Gbit}
daemon: {max-consumer-buffer: 64MiB, reliability: 30, udp-buffer-size: 1MiB}
hosts:
  - {name: feed}
  - {name: desk, count: 3}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, count: 100, rate: 50, size: 1KB}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - loss: {host: desk-2, rate: 5%, at: 1s, for: 2s}
`

var siteValue = &Scenario{
	Duration: 5 * time.Second,
	Network:  Network{Link: Link{Latency: 200 * time.Microsecond, Rate: 1e9}},
	Daemon:   Settings{MaxConsumerBuffer: 64 << 20, Reliability: 30 * time.Second, UDPBufferSize: 1 << 20},
	Hosts:    []Host{{Name: "feed"}, {Name: "desk", Count: 3}},
	Clients: []Client{
		{Name: "ticker", Host: HostNames{"feed"}, Do: []Activity{&Publish{"PRICE.IBM", Flow{Count: 100, Rate: 50, Size: 1000}}}},
		{Name: "screen", Host: HostNames{"desk"}, Do: []Activity{&Listen{Subject: "PRICE.>"}}},
	},
	Faults: []Fault{&Loss{Host: HostNames{"desk-2"}, Rate: 5, When: When{time.Second, 2 * time.Second}}},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(site)
	for name, text := range map[string]string{
		"clean":         site,
		"CR LF":         strings.ReplaceAll(site, "\n", "\r\n"),
		"a BOM":         "\uFEFF" + site,
		"UTF-16":        utf16,
		"blank lines":   strings.ReplaceAll(site, "\n", "\n\n"),
		"a marker":      "---\n" + site,
		"other letters": strings.NewReplacer("hosts", "Hosts", "loss", "LOSS", "1Gbit", "1 gbit/s", "max-consumer-", "max_consumer_", "5s", "5 S").Replace(site),
	} {
		if got, err := Parse("f", []byte(text)); err != nil || !reflect.DeepEqual(got, siteValue) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for _, tc := range []struct{ from, to, want string }{
		{"hosts:", "hots:", `f:5: unknown key "hots"; did you mean "hosts"?`},
		{" size:", " sise:", `f:12: unknown key "sise"; did you mean "size"?`},
		{"- loss:", "- los:", `f:18: unknown kind "los"; did you mean "loss"?`},
		{"desk-2", "dsk-2", `f:18: unknown host "dsk-2"; did you mean "desk-2"?`},
		{"host: feed", "host: Feed", `f:10: unknown host "Feed"; did you mean "feed"?`},
		{"latency: 200us", "mode: multicats", `f:3: mode: unknown value "multicats"; did you mean "multicast"?`},
		{"5%", "5", `f:18: rate: "5" is not a share`},
		{"5%", "150%", `f:18: rate: "150%" is not a share`},
		{"at: 1s", "at: 1", `f:18: at: "1" is not a time`},
		{"1Gbit", "1GB", `f:3: rate: "1GB" is not a rate`},
		{"count: 3", "count: -3", `f:7: count: "-3" is not a whole number`},
		{"count: 3", "count: 3000", `f:7: count: 3000 is over the limit of 2000`},
		{"for: 2s", "for: 20s", `f:18: this fault outlasts the fault phase`},
		{"rate: 5%, ", "", `f:18: loss needs "rate"`},
		{"PRICE.>", "PRICE..X", `f:16: subject: `},
		{"PRICE.>", "_RVB.SYNC", `f:16: subject: _RVB.SYNC is reserved`},
		{"{name: feed}", "{name: desk-1}", `f:7: the name "desk-1" is taken`},
		{"{name: feed}", "{name: feed, no-daemon: true}", `f:9: feed has no daemon on port 7500 for ticker`},
		{"duration: 5s", "Duration: 4s\nduration: 5s", `f:3: duration is given twice`},
		{"max-consumer-buffer: 64MiB", "packet-size: 10", `f:4: `},
		{"count: 3}", "count: 3", `f:`},
		{site, "", `f: holds 0 YAML documents`},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			text := strings.ReplaceAll(strings.Replace(site, tc.from, tc.to, 1), "\n", newline)
			if _, err := Parse("f", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), tc.want) {
				t.Errorf("with %q for %q: got %v, want %s", tc.to, tc.from, err, tc.want)
			}
		}
	}
}

func TestScenariosRoundTrip(t *testing.T) {
	scenarios := []*Scenario{{About: "a: \"b\" #c\né", Hosts: []Host{{Name: "null"}, {Name: "007"}}}}
	for _, src := range Builtins() {
		scenarios = append(scenarios, src.Scenario(1))
	}
	for seed := range uint64(200) {
		scenarios = append(scenarios, Generate(seed))
	}
	for _, s := range scenarios {
		if got, err := Parse("f", s.YAML()); err != nil || !reflect.DeepEqual(got, s) {
			t.Fatalf("came back changed (%v):\n%s", err, s.YAML())
		}
	}
}

func TestLoad(t *testing.T) {
	if _, err := Load("large-segmnt"); err == nil || !strings.Contains(err.Error(), `did you mean "large-segment"?`) {
		t.Errorf("a misspelt name gave %v", err)
	}
	path := filepath.Join(t.TempDir(), "site.yaml")
	if err := os.WriteFile(path, []byte(site), 0o600); err != nil {
		t.Fatal(err)
	}
	if src, err := Load(path); err != nil || src.Scenario(1).Size() != "4 hosts, 4 clients, 100 messages, 1 fault" {
		t.Errorf("Load(%s) = %+v, %v", path, src, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(site))
	f.Add(Generate(1).YAML())
	f.Fuzz(func(t *testing.T, text []byte) {
		if s, err := Parse("f", text); err == nil {
			if _, err := Parse("f", s.YAML()); err != nil {
				t.Errorf("%q was read, and what it was written as was not: %v", text, err)
			}
		}
	})
}
