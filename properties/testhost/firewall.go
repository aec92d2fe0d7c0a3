package testhost

import (
	"encoding/json"
	"fmt"
	"sync/atomic"
)

// Rule acts on packets that arrive at a host from other hosts.
type Rule struct {
	host  *Host
	table string
}

var tables atomic.Uint64

// Drop discards the packets that an nftables expression matches, such as
// "ip daddr 224.0.0.0/4".
func (h *Host) Drop(match string) Rule {
	h.t.Helper()
	return h.rule(match, "drop")
}

// Count only counts the packets that an nftables expression matches.
func (h *Host) Count(match string) Rule {
	h.t.Helper()
	return h.rule(match, "continue")
}

// Lose discards a random share of the UDP packets that reach the host.
func (h *Host) Lose(percent float64) Rule {
	h.t.Helper()
	return h.Drop(fmt.Sprintf("ip protocol udp numgen random mod 100000 < %.0f", percent*1000))
}

// Ignore discards all that comes from another host. It is half a partition.
func (h *Host) Ignore(other *Host) Rule {
	h.t.Helper()
	return h.Drop("ip saddr " + other.Addr.String())
}

// Partition cuts two sets of hosts off from each other, until heal is called.
func Partition(left, right []*Host) (heal func()) {
	var rules []Rule
	for _, l := range left {
		for _, r := range right {
			rules = append(rules, l.Ignore(r), r.Ignore(l))
		}
	}
	return func() {
		for _, rule := range rules {
			rule.Remove()
		}
	}
}

func (h *Host) rule(match, verdict string) Rule {
	h.t.Helper()
	r := Rule{host: h, table: fmt.Sprint("rule", tables.Add(1))}
	// The priority comes before reassembly (-400), so rules see IP fragments.
	// A host's own multicast comes back with its own address, and is spared.
	h.configure(fmt.Sprintf(`table ip %s {
		counter matched {}
		chain arriving {
			type filter hook prerouting priority -450
			iif != lo ip saddr != %s %s counter name matched %s
		}
	}`, r.table, h.Addr, match, verdict), "nft", "--file", "-")
	return r
}

// Packets returns how many packets the rule has matched, by which a test shows
// that its fault really happened.
func (r Rule) Packets() (packets uint64) {
	r.host.t.Helper()
	var listing struct {
		Nftables []struct{ Counter struct{ Packets uint64 } }
	}
	must(r.host.t, json.Unmarshal(r.host.configure("", "nft", "--json", "list", "counter", "ip", r.table, "matched"), &listing))
	for _, item := range listing.Nftables {
		packets += item.Counter.Packets
	}
	return packets
}

// Remove ends the rule.
func (r Rule) Remove() {
	r.host.t.Helper()
	r.host.configure("", "nft", "delete", "table", "ip", r.table)
}
