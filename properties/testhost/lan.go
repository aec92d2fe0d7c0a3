package testhost

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
)

// LAN is one switch with an IPv4 subnet. It floods multicast to every port.
type LAN struct {
	t      T
	bridge *Host
	subnet netip.Prefix
	last   netip.Addr
}

// NewLAN makes a switch for a subnet such as "10.0.0.0/24".
func NewLAN(t T, subnet string) *LAN {
	t.Helper()
	prefix, err := netip.ParsePrefix(subnet)
	must(t, err)
	bridge := New(t, "the switch of "+subnet)
	bridge.IP("link add name lan type bridge mcast_snooping 0", "link set dev lan up")
	// Where Docker has loaded br_netfilter, bridged packets would pay for a
	// firewall that a switch does not have. Elsewhere the file is absent.
	_ = bridge.Do(func() error {
		return os.WriteFile("/proc/sys/net/bridge/bridge-nf-call-iptables", []byte("0"), 0)
	})
	return &LAN{t: t, bridge: bridge, subnet: prefix, last: prefix.Addr()}
}

// Host makes a host whose eth0 is on the LAN and carries its default route.
func (l *LAN) Host(name string) *Host {
	l.t.Helper()
	h := New(l.t, name)
	l.Attach(h, "eth0")
	h.IP("route add default dev eth0")
	return h
}

// Hosts makes n hosts, named a, b, c and so on.
func (l *LAN) Hosts(n int) []*Host {
	l.t.Helper()
	hosts := make([]*Host, n)
	for i := range hosts {
		hosts[i] = l.Host(string(rune('a' + i)))
	}
	return hosts
}

// Attach gives h an interface on the LAN, with the subnet's next address.
func (l *LAN) Attach(h *Host, device string) netip.Addr {
	l.t.Helper()
	l.last = l.last.Next()
	port := fmt.Sprintf("p%x", l.last.AsSlice())
	l.bridge.IP(
		fmt.Sprintf("link add name %s type veth peer name %s netns %s", port, device, h.path()),
		fmt.Sprintf("link set dev %s master lan up", port))
	h.IP(
		fmt.Sprintf("address add %s/%d broadcast + dev %s", l.last, l.subnet.Bits(), device),
		fmt.Sprintf("link set dev %s up", device))
	if !h.Addr.IsValid() {
		h.Addr = l.last
	}
	return l.last
}

// RealPackets makes the device cut what it sends into packets of the MTU. As
// it comes, a veth passes a send of 64 KB whole, which flatters a benchmark
// and makes a firewall rule drop whole bursts.
func (h *Host) RealPackets(device string) {
	h.t.Helper()
	h.IP(fmt.Sprintf("link set dev %s gso_max_segs 1", device))
}

// NoOffloads turns off the device's checksum, segmentation and receive
// offloads, as on the plainest network card.
func (h *Host) NoOffloads(device string) {
	h.t.Helper()
	h.configure("", "ethtool", "--offload", device, "tx", "off", "rx", "off", "sg", "off",
		"tso", "off", "gso", "off", "gro", "off", "tx-udp-segmentation", "off")
}

// SetMTU sets the largest IP packet that the device sends or takes.
func (h *Host) SetMTU(device string, mtu int) {
	h.t.Helper()
	h.IP(fmt.Sprintf("link set dev %s mtu %d", device, mtu))
}

// Sent returns how many bytes have left by the device.
func (h *Host) Sent(device string) uint64 {
	h.t.Helper()
	var links [1]struct {
		Stats64 struct{ Tx struct{ Bytes uint64 } }
	}
	must(h.t, json.Unmarshal(h.configure("", "ip", "-json", "-statistics", "link", "show", "dev", device), &links))
	return links[0].Stats64.Tx.Bytes
}

// Forward makes the host route unicast between its interfaces.
func (h *Host) Forward() {
	h.t.Helper()
	h.configure("1", "tee", "/proc/sys/net/ipv4/ip_forward")
}
