package param

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const networkForms = `"INTERFACE", "INTERFACE;GROUP,...", and "INTERFACE;GROUP,...;SEND-GROUP", where any part may be ` +
	`empty and INTERFACE is a name, host, address or subnet, as in ";239.1.1.1" or "eth0;239.1.1.1"`

// Network says where a service's packets go. With no groups they are broadcast.
type Network struct {
	// Interface is an interface, host or network name, an address, or a subnet
	// of one to four numbers (10.1.2 or 10.1.2.0). Empty is the primary one.
	Interface string
	Receive   []string // groups to join, each once: addresses or names
	Send      string   // the first of Receive unless given
}

// Empty reports whether nothing was specified.
func (n Network) Empty() bool { return n.Interface == "" && len(n.Receive) == 0 && n.Send == "" }

// String returns the shortest spelling, which is the same for equal networks.
func (n Network) String() string {
	text := n.Interface + ";" + strings.Join(n.Receive, ",")
	if len(n.Receive) == 0 || n.Send != n.Receive[0] {
		text += ";" + n.Send
	}
	return strings.TrimRight(text, ";")
}

// ParseNetwork parses a network.
func ParseNetwork(text string) (Network, error) {
	n, err := parseNetwork(text)
	if err != nil {
		return Network{}, refuse("network", text, err, networkForms)
	}
	return n, nil
}

func parseNetwork(text string) (n Network, err error) {
	first, rest, _ := strings.Cut(text, ";")
	receive, rest, _ := strings.Cut(rest, ";")
	send, rest, _ := strings.Cut(rest, ";")
	switch {
	case strings.TrimSpace(rest) != "":
		return n, errors.New("it has more than three parts")
	case strings.Contains(send, ","):
		return n, errors.New("it can send to one group only")
	case strings.Count(receive, ",") >= maxGroups:
		return n, fmt.Errorf("it has more than %d groups", maxGroups)
	}
	if n.Interface, err = parseInterface(strings.TrimSpace(first)); err != nil {
		return n, err
	}
	for part := range strings.SplitSeq(receive, ",") {
		group, err := parseGroup(part)
		if err != nil {
			return n, err
		}
		if group != "" && !slices.Contains(n.Receive, group) {
			n.Receive = append(n.Receive, group)
		}
	}
	n.Send, err = parseGroup(send)
	if n.Send == "" && len(n.Receive) > 0 {
		n.Send = n.Receive[0]
	}
	return n, err
}

// maxGroups bounds the work that one client's network string can ask for.
const maxGroups = 1024

func parseInterface(text string) (string, error) {
	if !isDotted(text) {
		// Windows has interfaces such as "Ethernet 2", and Linux such as "eth0:1".
		if strings.ContainsFunc(text, func(r rune) bool { return r == ',' || !unicode.IsGraphic(r) }) {
			return "", fmt.Errorf("%.80q is not one interface (groups come after a semicolon)", text)
		}
		return text, nil
	}
	text, err := cleanDotted(text)
	if addr, _ := netip.ParseAddr(text); addr.IsMulticast() {
		return "", fmt.Errorf("%s is a multicast group, so it needs a semicolon before it: %q", text, ";"+text)
	}
	return text, err
}

func parseGroup(text string) (string, error) {
	if text = strings.TrimSpace(text); !isDotted(text) {
		if !isName(text) {
			return "", fmt.Errorf("%.80q is neither an IPv4 multicast group nor a name", text)
		}
		return text, nil
	}
	text, err := cleanDotted(text)
	if addr, _ := netip.ParseAddr(text); err == nil && !addr.IsMulticast() {
		return "", fmt.Errorf("%s is not a multicast group (224.0.0.0 to 239.255.255.255)", text)
	}
	return text, err
}

func isDotted(text string) bool { return text != "" && strings.Trim(text, "0123456789.") == "" }

// cleanDotted drops leading zeros, which sites write and Go's parser refuses. They do not mean octal.
func cleanDotted(text string) (string, error) {
	parts := strings.SplitN(text, ".", 5)
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 8)
		if err != nil || i == 4 {
			return "", fmt.Errorf("%.80q is not an address, which has up to four numbers from 0 to 255", text)
		}
		parts[i] = strconv.FormatUint(n, 10)
	}
	return strings.Join(parts, "."), nil
}
