package segment

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/param"
)

// Mode is how a service's packets travel.
type Mode uint8

// The modes. A Local service has no segment.
const (
	Local Mode = iota
	Broadcast
	Multicast
	Peers
)

// Network is a network string with its names resolved.
type Network struct {
	Mode Mode
	// Interface is as it was last seen. It may be down, or have no address yet.
	Interface port.Interface
	// Primary follows the default route from one interface to another.
	Primary bool
	Receive []netip.Addr
	Send    netip.Addr
}

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Host is the daemon's address on the network, which gives its host id.
func (n Network) Host() netip.Addr {
	if n.Mode == Local || !n.Interface.Addr.IsValid() {
		return loopback
	}
	return n.Interface.Addr.Addr()
}

// Same says whether two clients mean the same network, however they spelt it.
func (n Network) Same(other Network) bool {
	if n.Mode == Local || n.Mode == Peers {
		return n.Mode == other.Mode
	}
	return n.Mode == other.Mode && n.Send == other.Send && slices.Equal(n.Receive, other.Receive) &&
		(n.Interface.Name == other.Interface.Name || n.Primary && other.Primary)
}

func (n Network) String() string {
	switch n.Mode {
	case Local:
		return "local"
	case Peers:
		return "peers"
	case Broadcast:
		return n.Interface.Name
	default:
		spec := param.Network{Interface: n.Interface.Name, Send: n.Send.String()}
		for _, group := range n.Receive {
			spec.Receive = append(spec.Receive, group.String())
		}
		return spec.String()
	}
}

// Names lists what must be looked up before Resolve. A device's name is left
// out: asking a name server that is not there would take seconds.
func Names(spec param.Network, interfaces []port.Interface) []string {
	var names []string
	if primary(spec) || slices.ContainsFunc(interfaces, named(spec.Interface)) {
		spec.Interface = ""
	}
	for _, text := range append([]string{spec.Interface, spec.Send}, spec.Receive...) {
		if _, numeric := parseSubnet(text); text != "" && !numeric && !slices.Contains(names, text) {
			names = append(names, text)
		}
	}
	return names
}

// Resolve turns a network string into a Network, from the answers to a lookup
// of its Names. With patient set, an interface that does not exist is waited for.
func Resolve(spec param.Network, found *port.Lookup, patient bool) (Network, *frame.Refusal) {
	n := Network{Mode: Broadcast, Primary: primary(spec)}
	if n.Primary {
		n.Interface = n.locate(found.Interfaces)
	} else if iface, ok := pickInterface(spec.Interface, found); ok {
		n.Interface = iface
	} else if _, numeric := parseSubnet(spec.Interface); patient && !numeric {
		n.Interface.Name = spec.Interface
	} else {
		return n, &frame.Refusal{Code: frame.NoSuchInterface, Reason: fmt.Sprintf(
			"network %q: the daemon's host has no interface %q; it has %s", spec, spec.Interface, describe(found.Interfaces))}
	}
	if spec.Send == "" {
		if n.Interface.Loopback {
			n.Mode = Local
		}
		return n, nil
	}
	n.Mode = Multicast
	for _, name := range append(slices.Clone(spec.Receive), spec.Send) {
		addrs := addresses(name, found)
		if len(addrs) == 0 || !addrs[0].IsMulticast() {
			return n, &frame.Refusal{Code: frame.BadNetwork, Reason: fmt.Sprintf(
				"network %q: %q does not resolve to a multicast group (224.0.0.0 to 239.255.255.255)", spec, name)}
		}
		n.Receive = append(n.Receive, addrs[0])
	}
	n.Send, n.Receive = n.Receive[len(spec.Receive)], n.Receive[:len(spec.Receive)]
	slices.SortFunc(n.Receive, netip.Addr.Compare)
	n.Receive = slices.Compact(n.Receive)
	return n, nil
}

func primary(spec param.Network) bool {
	return spec.Interface == "" || strings.EqualFold(spec.Interface, "auto")
}

func named(name string) func(port.Interface) bool {
	return func(i port.Interface) bool {
		return i.Name == name || i.Loopback && (name == "lo" || strings.EqualFold(name, "loopback"))
	}
}

// pickInterface tries a device name, then an interface's own address, then a
// subnet that it is on.
func pickInterface(text string, found *port.Lookup) (port.Interface, bool) {
	addrs := addresses(text, found)
	subnet, _ := parseSubnet(text)
	for _, matches := range []func(port.Interface) bool{
		named(text),
		func(i port.Interface) bool { return slices.Contains(addrs, i.Addr.Addr()) },
		func(i port.Interface) bool {
			return slices.Contains(addrs, i.Addr.Masked().Addr()) || subnet.Contains(i.Addr.Addr()) ||
				i.Loopback && slices.ContainsFunc(addrs, netip.Addr.IsLoopback)
		},
	} {
		if i := slices.IndexFunc(found.Interfaces, matches); i >= 0 {
			return found.Interfaces[i], true
		}
	}
	return port.Interface{}, false
}

func addresses(text string, found *port.Lookup) []netip.Addr {
	if subnet, numeric := parseSubnet(text); numeric {
		return []netip.Addr{subnet.Addr()}
	}
	if i := slices.Index(found.Hosts, text); i >= 0 {
		return found.Addrs[i]
	}
	return nil
}

// parseSubnet reads one to four dotted numbers: 10.1.2 is 10.1.2.0/24.
func parseSubnet(text string) (netip.Prefix, bool) {
	parts := min(strings.Count(text, ".")+1, 4)
	addr, err := netip.ParseAddr(text + strings.Repeat(".0", 4-parts))
	return netip.PrefixFrom(addr, 8*parts), err == nil && addr.Is4()
}

func describe(interfaces []port.Interface) string {
	var list []string
	for _, i := range interfaces {
		if i.Addr.IsValid() {
			list = append(list, fmt.Sprintf("%s (%s)", i.Name, i.Addr))
		} else {
			list = append(list, i.Name+" (no address)")
		}
	}
	return strings.Join(list, ", ")
}

// locate finds the network's interface as it is now. Of several addresses it
// keeps the one that it had.
func (n Network) locate(interfaces []port.Interface) port.Interface {
	best := port.Interface{Name: n.Interface.Name}
	for _, i := range interfaces {
		// Until it is known which interface will come, packets must fit any.
		if best.Index == 0 && (best.MTU == 0 || i.MTU < best.MTU) {
			best.MTU = i.MTU
		}
		if n.Primary && i.Primary || !n.Primary && i.Name == n.Interface.Name {
			if best.Index == 0 || i.Addr == n.Interface.Addr {
				best = i
			}
		}
	}
	return best
}

// PeerNetwork is the network of a daemon whose peers reach it at listen.
func PeerNetwork(listen netip.Addr, interfaces []port.Interface) Network {
	n := Network{Mode: Peers, Primary: true}
	n.Interface = n.locate(interfaces)
	if i := slices.IndexFunc(interfaces, func(i port.Interface) bool { return i.Addr.Contains(listen) }); i >= 0 {
		n.Interface = interfaces[i]
		n.Interface.Addr = netip.PrefixFrom(listen, n.Interface.Addr.Bits())
	}
	return n
}
