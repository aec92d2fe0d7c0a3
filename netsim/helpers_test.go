package netsim_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/netsim"
)

var group = netip.MustParseAddrPort("239.1.1.1:7500")

type sinkFunc func(event any)

func (f sinkFunc) Post(event any) { f(event) }

type task struct{ step func(message any) }

func (t *task) Step(message any) { t.step(message) }

// site is a world with one LAN, and a count of what it has dropped.
type site struct {
	testing.TB
	*netsim.World
	lan   *netsim.LAN
	drops map[netsim.Reason]int
}

func newSite(t testing.TB, seed uint64) *site {
	w := netsim.New(seed)
	s := &site{t, w, w.AddLAN("lan"), map[netsim.Reason]int{}}
	w.Taps.Dropped = func(_ *netsim.Packet, why netsim.Reason) { s.drops[why]++ }
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) pass(d time.Duration) {
	s.Helper()
	s.must(s.Run(s.Now() + d))
}

func (s *site) machine() *netsim.Machine {
	return s.AddMachine(fmt.Sprint("m", len(s.Machines())), s.lan)
}

func (s *site) near(what string, got, want, tolerance float64) {
	s.Helper()
	if got < want-tolerance || got > want+tolerance {
		s.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

// station is a process with a socket in the group.
type station struct {
	*netsim.Process
	port.Socket
	site             *site
	heard            [][]byte
	from             netip.AddrPort
	last             time.Duration
	batches, dropped int
}

func (s *site) station() *station { return s.stationOn(s.machine()) }

func (s *site) stationOn(m *netsim.Machine) *station {
	st := &station{Process: m.Start("station"), site: s}
	var err error
	st.Socket, err = st.Host().Network.Open(port.SocketSpec{
		Bind: netip.AddrPortFrom(netip.IPv4Unspecified(), group.Port()), Groups: []netip.Addr{group.Addr()}, Buffer: 1 << 20,
	}, st)
	s.must(err)
	return st
}

func (st *station) Post(event any) {
	batch := event.(*port.Datagrams)
	st.batches, st.dropped, st.last = st.batches+1, st.dropped+batch.Dropped, st.site.Now()
	for _, d := range batch.List {
		st.heard, st.from = append(st.heard, bytes.Clone(d.Data)), d.From
	}
}

func (st *station) address() netip.AddrPort {
	return netip.AddrPortFrom(st.Machine().Addr(), group.Port())
}

// count sends the numbers below n, one each 100 µs, and lets them arrive.
func (st *station) count(to netip.AddrPort, n int) {
	st.site.Helper()
	for i := range uint64(n) {
		_, err := st.Send(to, binary.BigEndian.AppendUint64(nil, i), 8)
		st.site.must(err)
		st.site.pass(100 * time.Microsecond)
	}
	st.site.pass(time.Second)
}

func (st *station) numbers() []int {
	var list []int
	for _, p := range st.heard {
		list = append(list, int(binary.BigEndian.Uint64(p)))
	}
	return list
}

// end reads all that comes, and writes what is pending as room appears.
type end struct {
	*netsim.Conn
	site         *site
	pending, got []byte
	reads        int
	err          error
	last         time.Duration
}

func (e *end) Post(event any) {
	switch event := event.(type) {
	case *port.Accepted:
		e.begin(event.Conn)
	case *port.Dialed:
		if e.err, e.last = event.Err, e.site.Now(); e.err == nil {
			e.begin(event.Conn)
		}
	case *port.Writable:
		e.say(nil)
	case *port.Received:
		e.got, e.reads = append(e.got, event.Data...), e.reads+1
		if e.err, e.last = event.Err, e.site.Now(); e.err == nil {
			e.Next()
		}
	}
}

func (e *end) begin(c port.Conn) {
	e.Conn = c.(*netsim.Conn)
	c.Attach(e, nil)
	c.Next()
}

func (e *end) say(p []byte) {
	e.pending = append(e.pending, p...)
	e.pending = e.pending[e.Write(e.pending):]
}

func (s *site) dial(from, to *netsim.Machine) (client, server *end) {
	client, server = &end{site: s}, &end{site: s}
	_, err := to.Start("server").Host().Network.Listen("tcp", ":7500", server)
	s.must(err)
	from.Start("client").Host().Network.Dial("tcp", to.Name()+":7500", client, nil)
	return client, server
}

func (s *site) connect() (client, server *end) {
	client, server = s.dial(s.machine(), s.machine())
	s.pass(time.Second)
	s.must(client.err)
	return client, server
}

func pattern(n int) []byte {
	p := make([]byte, n)
	for i := range p {
		p[i] = byte(i^i>>8^i>>16) | 1
	}
	return p
}

func one(m *netsim.Machine) []*netsim.Machine { return []*netsim.Machine{m} }
