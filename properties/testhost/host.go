package testhost

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
)

// Host is a machine with its own interfaces, ports and firewall. It shares
// the file system, and so Unix sockets, with every other.
type Host struct {
	Name string
	// Addr is the address of the first interface that was attached.
	Addr netip.Addr

	t         T
	namespace *os.File // nil for the machine itself
}

// Local returns the machine itself, for programs that stay on its loopback
// interface. It starts processes and dials, and refuses to be configured.
func Local(t T) *Host { return &Host{Name: "local", t: t} }

// New makes a host that has only a loopback interface.
func New(t T, name string) *Host {
	t.Helper()
	namespace, err := newNamespace()
	must(t, err)
	t.Cleanup(func() { _ = namespace.Close() })
	h := &Host{Name: name, t: t, namespace: namespace}
	// IPv6 chatter would show in the byte counts. A kernel built without it
	// has no such file, and nothing to turn off.
	_ = h.Do(func() error {
		return os.WriteFile("/proc/sys/net/ipv6/conf/default/disable_ipv6", []byte("1"), 0)
	})
	// No name server can be reached, and a query should say so at once.
	h.IP("link set dev lo up", "rule add "+noNameServer)
	return h
}

const noNameServer = "dport 53 unreachable"

// SilentNameServer makes name queries time out instead of failing at once.
func (h *Host) SilentNameServer() {
	h.t.Helper()
	h.IP("rule delete " + noNameServer)
}

// Do calls f inside the host: sockets that f opens, and processes that it
// starts, belong to the host for good. Goroutines that f starts are outside.
func (h *Host) Do(f func() error) error {
	if h.namespace == nil {
		return f()
	}
	return inNamespace(h.namespace, f)
}

// Dial connects from the host to a numeric address, until the host's T ends.
func (h *Host) Dial(network, address string) net.Conn {
	h.t.Helper()
	var conn net.Conn
	must(h.t, h.Do(func() (err error) {
		conn, err = net.DialTimeout(network, address, Patience)
		return err
	}))
	h.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// IP runs commands of the ip tool on the host, such as "link set dev eth0 down".
func (h *Host) IP(commands ...string) {
	h.t.Helper()
	h.configure(strings.Join(commands, "\n"), "ip", "-batch", "-")
}

// configure is the one way in which a network is changed, so that one check
// keeps every change away from the machine's own.
func (h *Host) configure(input, tool string, args ...string) (output []byte) {
	h.t.Helper()
	if h.namespace == nil {
		h.t.Fatalf("refusing to run %s on the machine's own network", tool)
	}
	cmd := exec.Command(tool, args...)
	cmd.Stdin = strings.NewReader(input)
	if err := h.Do(func() (err error) {
		output, err = cmd.CombinedOutput()
		return err
	}); err != nil {
		h.t.Fatalf("on %s: %s: %v\n%s\n%s", h.Name, cmd, err, input, output)
	}
	return output
}

// path names the host's namespace to the ip tool.
func (h *Host) path() string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), h.namespace.Fd())
}
