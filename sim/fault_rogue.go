package sim

import (
	"cmp"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/rvbus/rvbus/actors/bus"
	"github.com/rvbus/rvbus/actors/port"
	"github.com/rvbus/rvbus/proto/frame"
	"github.com/rvbus/rvbus/proto/rvmsg"
	"github.com/rvbus/rvbus/proto/subject"
	"github.com/rvbus/rvbus/sim/history"
)

const rogueHabits = "nothing|garbage|half-frame|bad-frame|oversize|reserved|unknown-type|bad-service|queries"

func init() {
	registerFault("rogue", new(Rogue), func(g *generator) {
		g.add(&Rogue{Daemon: g.daemonHost(), Sends: oneOf(g, strings.Split(rogueHabits, "|")...), When: g.when()})
	})
}

// Rogue connects a program without our library to the hosts' daemons, and has
// it send something odd. Nothing of that may reach or hinder other clients.
type Rogue struct {
	Daemon HostNames `sim:"required"`
	Sends  string    `sim:"required,of=nothing|garbage|half-frame|bad-frame|oversize|reserved|unknown-type|bad-service|queries"`
	When
}

func (r *Rogue) inject(w *world) {
	hosts := w.hostsNamed(r.Daemon)
	w.strike(r, history.Noise, hosts, func() func() {
		return each(nodesOf(hosts), func(n *node) func() {
			if n.daemon == nil {
				return func() {}
			}
			process := n.host.machine.Start("rogue")
			process.Host().Network.Dial("tcp", n.address(), &rawClient{unwritten: r.script(w, n)}, nil)
			return process.Kill
		})
	})
}

// script is all that the program sends. It waits for no answer.
func (r *Rogue) script(w *world, n *node) []byte {
	switch r.Sends {
	case "nothing":
		return nil
	case "garbage":
		return []byte("GET / HTTP/1.1\r\nHost: rvd\r\n\r\n")
	}
	// It takes the network of a client of that daemon, so as not to shut that one out.
	hello := frame.Hello{User: "rogue", Service: strconv.Itoa(defaultPort + 2)}
	for _, c := range w.clients {
		if c.daemons[0] == n {
			hello.Service, hello.Network = strconv.Itoa(int(c.service())), c.network()
			break
		}
	}
	if r.Sends == "bad-service" {
		hello.Service = "no-such-service"
	}
	out := hello.Append(frame.AppendOptions(frame.AppendVersion(nil), frame.Answer))
	host := frame.HostID(n.host.machine.Addr())
	hello.Session = host + ".ROGUE" + strconv.FormatInt(int64(w.Now()), 16)
	out = hello.Append(out)

	empty := rvmsg.NewBuilder(nil)
	publish := frame.Append(nil, frame.Data, subject.MustParse("A.X"), "", empty.Bytes())
	b := rvmsg.NewBuilder(out)
	switch r.Sends {
	case "half-frame":
		return append(out, publish[:len(publish)/2]...)
	case "bad-frame":
		b.String("no-mtype", "D")
		return b.Bytes()
	case "oversize":
		size := n.cfg.MaxMessage + 2*frame.MaxEnvelope
		binary.BigEndian.PutUint32(publish, uint32(size))
		return append(append(out, publish...), make([]byte, min(size-len(publish), 512<<10))...)
	case "reserved":
		return append(out, bus.TransportRecord(bus.Astray, hello.Session, 1)...)
	case "unknown-type":
		b.String("mtype", "Z")
		return b.Bytes()
	}
	out = frame.AppendInterest(out, frame.Listen, subject.MustParse("_INBOX."+hello.Session+".>"))
	for _, what := range []string{"sessions", "subscriptions", "hosts"} {
		query := rvmsg.NewBuilder(nil)
		query.String("op", "get")
		query.String("what", what)
		query.String("session", hello.Session)
		to := subject.MustParse("_INBOX." + cmp.Or(map[string]string{"local": "7F000001"}[w.mode()], host) + ".DAEMON")
		out = frame.Append(out, frame.Data, to, "_INBOX."+hello.Session+".2", query.Bytes())
	}
	return out
}

// rawClient writes its bytes, and reads and forgets all that comes.
type rawClient struct {
	conn      port.Conn
	unwritten []byte
}

func (c *rawClient) Post(event any) {
	switch e := event.(type) {
	case *port.Dialed:
		if c.conn = e.Conn; e.Err != nil {
			return
		}
		c.conn.Attach(c, nil)
		c.conn.Next()
	case *port.Received:
		if e.Err == nil {
			c.conn.Next()
		}
	}
	c.unwritten = c.unwritten[c.conn.Write(c.unwritten):]
}
