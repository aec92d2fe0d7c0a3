//go:build e2e

package e2e

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rvbus/rvbus/properties/rawclient"
)

// amid runs a fault in the middle of a series between two hosts, which must
// not notice it. The target must count it under a name that counter matches.
func amid(t *testing.T, flags []string, counter string, fault func(target, other *daemon)) {
	t.Helper()
	daemons := multicast.start(t, newLAN(t).Hosts(2), flags...)
	apps := connectAll(daemons)
	acquaint(t, apps...)
	s := newSeries(2000, 200)
	tallies := s.listen(apps...)
	check(t, s.sendRange(apps[1], 0, s.count/2))
	fault(daemons[0], daemons[1])
	check(t, s.sendRange(apps[1], s.count/2, s.count+1))
	awaitWhole(t, tallies)
	converse(t, apps[0], daemons[1].connect())
	noAdvisories(t, apps...)
	check(t, apps[0].Close())
	daemons[0].counted(counter)
}

func write(t *testing.T, conn net.Conn, data []byte) {
	t.Helper()
	_, err := conn.Write(data)
	check(t, err)
}

// awaitHangUp accepts a reset as well as an orderly close.
func awaitHangUp(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the daemon kept the connection")
	}
}

func TestABadClientHarmsOnlyItselfAndIsLogged(t *testing.T) {
	t.Parallel()
	frame := rawclient.Publish(nil, "CUT", "", noise()[:1000])
	withLength := func(length uint32) []byte {
		return append(binary.BigEndian.AppendUint32(nil, length), frame[4:]...)
	}
	for _, tc := range []struct {
		name      string
		handshake bool
		send      []byte
		thenClose bool
	}{
		{name: "noise for a greeting", send: noise()[:4096]},
		{name: "a web browser", send: []byte("GET / HTTP/1.1\r\nHost: localhost:7500\r\nAccept: */*\r\nUser-Agent: a browser, at the wrong port\r\n\r\n")},
		{name: "silence for a greeting"},
		{name: "noise for a frame", handshake: true, send: noise()[:4096]},
		{name: "a length shorter than a header", handshake: true, send: withLength(3)},
		{name: "a length that cuts a field", handshake: true, send: withLength(20)},
		{name: "a frame cut by a close", handshake: true, send: frame[:500], thenClose: true},
		{name: "a frame that stalls", handshake: true, send: frame[:500]},
		{name: "a length of 100 MB, and no more", handshake: true, send: withLength(largest)},
		{name: "a length of 4 GiB, and no more", handshake: true, send: withLength(1<<32 - 1)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			amid(t, []string{"-handshake-timeout", "2"}, "handshakes_failed|frames_malformed|frames_cut", func(d, _ *daemon) {
				witness := d.raw("CUT")
				var conn net.Conn
				if tc.handshake {
					conn = d.raw().Conn
				} else {
					conn = d.socket()
				}
				write(t, conn, tc.send)
				if tc.thenClose {
					check(t, conn.(*net.TCPConn).CloseWrite())
				}
				awaitHangUp(t, conn)
				d.Await(`WARN.*` + conn.LocalAddr().String())
				if arrived, err := witness.Sync(); err != nil || len(arrived) > 0 {
					t.Errorf("another client got %d frames, and %v", len(arrived), err)
				}
				if _, peak := d.Memory(); peak > largest/2 {
					t.Errorf("the daemon grew to %d MiB", peak>>20)
				}
			})
		})
	}
}

func TestAnOversizedMessageIsSkippedAndTheConnectionKept(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	amid(t, []string{"-max-message", "1048576"}, "frames_too_large", func(d, _ *daemon) {
		c := d.raw("SIZE.*")
		write(t, c, slices.Concat(
			rawclient.Publish(nil, "SIZE.under", "", noise()[:limit-100]),
			rawclient.Publish(nil, "SIZE.over", "", noise()[:limit+1]),
			rawclient.Publish(nil, "SIZE.far", "", noise()[:20*limit]),
			rawclient.Publish(nil, "SIZE.small", "", noise()[:1])))
		arrived, err := c.Sync()
		check(t, err)
		var delivered, advisories []string
		for _, frame := range arrived {
			if subject := frame.Subject(); strings.HasSuffix(subject, "MSG_TOO_LARGE") {
				advisories = append(advisories, subject)
			} else {
				delivered = append(delivered, subject)
			}
		}
		if want := []string{"SIZE.under", "SIZE.small"}; !slices.Equal(delivered, want) || len(advisories) != 2 {
			t.Errorf("got %q and %q, want %q and two advisories", delivered, advisories, want)
		}
		d.Await(`WARN.*` + c.ID)
	})
}

// overhear returns datagrams that a daemon sends to the group.
func overhear(t *testing.T, d *daemon, n int) (datagrams [][]byte) {
	t.Helper()
	var conn *net.UDPConn
	check(t, d.host.Do(func() (err error) {
		conn, err = net.ListenMulticastUDP("udp4", nil, &net.UDPAddr{IP: net.ParseIP(group), Port: 7500})
		return err
	}))
	defer conn.Close()
	check(t, newSeries(n, 1500).send(d.connect()))
	for range n {
		datagram := make([]byte, 1500)
		size, err := conn.Read(datagram)
		check(t, err)
		datagrams = append(datagrams, datagram[:size])
	}
	return datagrams
}

func TestForeignDatagramsHarmNothingAndAreLogged(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		name string
		// spoil makes the nth bad datagram, given a good one.
		spoil           func(n int, good []byte) []byte
		logged, counter string
	}{
		{"noise", func(n int, _ []byte) []byte { return noise()[n:][:n*7] }, "not an rvbus packet", "packets_foreign"},
		{"a flipped bit", func(n int, good []byte) []byte {
			good[(8+n*13)%len(good)] ^= 1
			return good
		}, "checksum", "packets_damaged"},
		{"cut short", func(n int, good []byte) []byte { return good[:len(good)-1-n%len(good)] }, "checksum|malformed", "packets_damaged"},
		{"a live Rendezvous on the same port", func(n int, _ []byte) []byte {
			return append([]byte{0x88, 0xFA, 0x69, 0x23}, noise()[n:][:60]...)
		}, "-port-offset", "packets_from_tibco"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			amid(t, nil, tc.counter, func(d, other *daemon) {
				good := overhear(t, other, 20)
				for _, to := range []string{group, d.host.Addr.String()} {
					conn := other.host.Dial("udp", to+":7500")
					for n := range 200 {
						write(t, conn, tc.spoil(n, slices.Clone(good[n%len(good)])))
					}
				}
				d.Await(`WARN.*(` + tc.logged + `)`)
				t.Cleanup(func() {
					if lines := strings.Count(d.Output(), "\n"); lines > 30 {
						t.Errorf("400 datagrams drew %d lines of log", lines)
					}
				})
			})
		})
	}
}

func TestAPortOffsetMovesTheUDPPortAndKeepsTheService(t *testing.T) {
	t.Parallel()
	hosts := newLAN(t).Hosts(2)
	theirs, ours := hosts[1].Count("udp dport 7500"), hosts[1].Count("udp dport 8500")
	apps := connectAll(multicast.start(t, hosts, "-port-offset", "1000"))
	converse(t, apps[0], apps[1])
	if theirs, ours := theirs.Packets(), ours.Packets(); theirs > 0 || ours == 0 {
		t.Errorf("%d packets went to port 7500 and %d to 8500, want none and some", theirs, ours)
	}
}
