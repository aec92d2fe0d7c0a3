package sim

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestTheManualHasEveryKey(t *testing.T) {
	text, err := os.ReadFile("../docs/simulation.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(text), "\r\n", "\n")
	check := func(where string, part reflect.Value) {
		for f := range allFields(part) {
			key := "`" + f.key + "`"
			if f.tagged("required") {
				key = "**" + key + "**"
			}
			if !strings.Contains(where, key) && f.key != "at" && f.key != "for" {
				t.Errorf("%s of %v is not in the manual", key, part.Type())
			}
		}
	}
	check(manual, reflect.ValueOf(&Scenario{Hosts: []Host{{}}, Clients: []Client{{}}}))
	for _, k := range slices.Concat(activityKinds, faultKinds) {
		_, rest, _ := strings.Cut(manual, "\n| `"+k.key+"` |")
		row, _, _ := strings.Cut(rest, "\n")
		check(row, reflect.New(k.typ))
	}
}
