package segment

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/param"
)

func TestResolve(t *testing.T) {
	interfaces := []port.Interface{
		{Name: "lo", Index: 1, Addr: netip.MustParsePrefix("127.0.0.1/8"), Loopback: true},
		{Name: "docker0", Index: 2, Addr: netip.MustParsePrefix("172.17.0.1/16")},
		{Name: "eth0", Index: 3, Addr: netip.MustParsePrefix("10.1.2.3/24"), Primary: true},
		{Name: "eth1", Index: 4, Addr: netip.MustParsePrefix("10.9.1.7/22")},
		{Name: "eth2", Index: 5},
	}
	names := map[string][]netip.Addr{"myhost": {netip.MustParseAddr("10.9.1.7")}, "prices": {netip.MustParseAddr("239.2.2.2")}}
	for text, want := range map[string]string{
		"auto":                                   "eth0",
		";239.30.0.01;":                          "eth0;239.30.0.1",
		"eth1; 239.1.1.1":                        "eth1;239.1.1.1",
		"10.9.1.7":                               "eth1",
		"10.9.0.0":                               "eth1",
		"10.9":                                   "eth1",
		"10.1.2":                                 "eth0",
		"myhost;prices":                          "eth1;239.2.2.2",
		"eth2":                                   "eth2",
		"10.1.2.0;226.6.6.6,224.4.4.4;225.5.5.5": "eth0;224.4.4.4,226.6.6.6;225.5.5.5",
		"eth0;;239.1.1.6":                        "eth0;;239.1.1.6",
		"127.0.0.1":                              "local",
		"loopback":                               "local",
		"loopback;239.1.1.1;239.1.1.1":           "lo;239.1.1.1",
		"eht0":                                   `no interface "eht0"; it has lo (127.0.0.1/8), docker0 (172.17.0.1/16), eth0 (10.1.2.3/24), eth1 (10.9.1.7/22), eth2 (no address)`,
		"10.1.2.4":                               `no interface "10.1.2.4"`,
		";myhost":                                `"myhost" does not resolve to a multicast group`,
	} {
		spec, err := param.ParseNetwork(text)
		if err != nil {
			t.Fatal(err)
		}
		found := &port.Lookup{Hosts: Names(spec, interfaces), Interfaces: interfaces}
		for _, name := range found.Hosts {
			found.Addrs = append(found.Addrs, names[name])
		}
		if got, refusal := Resolve(spec, found, false); refusal != nil && !strings.Contains(refusal.Reason, want) || refusal == nil && got.String() != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, refusal, want)
		}
	}
}
