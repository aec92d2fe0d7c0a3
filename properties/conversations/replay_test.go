package conversations

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/rvbus/rvbus/properties/rawclient"
	"github.com/rvbus/rvbus/proto/rvmsg"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type conversation struct {
	Scenario   string
	Replayable bool
	Vars       map[string]string
	Frames     []step
}

type step struct {
	Conn, Dir, Kind, Hex, Meaning string
	Ms                            int
}

func TestRecordedConversationsReplay(t *testing.T) {
	file, err := os.ReadFile("../../testdata/vectors/conversations.json")
	if err != nil {
		t.Fatal(err)
	}
	var vectors struct{ Conversations []conversation }
	if err := json.Unmarshal(file, &vectors); err != nil || len(vectors.Conversations) == 0 {
		t.Fatalf("no conversations: %v", err)
	}
	for _, c := range vectors.Conversations {
		// These two are marked as not replayable for a long pause and for an
		// answer in no fixed order, both of which the replay allows for.
		if c.Replayable || c.Scenario == "host-status" || c.Scenario == "daemon-query" {
			t.Run(c.Scenario, c.replay)
		}
	}
}

func (c conversation) replay(t *testing.T) {
	address, clock := startDaemon(t)
	known := newTokens(c.Vars)
	clients := map[string]*client{}
	now := 0
	for i, s := range c.Frames {
		clock.skip(time.Duration(s.Ms-now) * time.Millisecond)
		now = s.Ms
		if clients[s.Conn] == nil {
			clients[s.Conn] = dial(t, address)
		}
		if err := clients[s.Conn].play(s, known, c.Scenario == "daemon-query"); err != nil {
			t.Fatalf("step %d, %s %s, %s: %v", i, s.Conn, s.Dir, s.Meaning, err)
		}
	}
}

// client is one connection of a conversation.
type client struct {
	*rawclient.Client
	// early holds frames that came while the client waited for a barrier.
	early []rawclient.Frame
	// hasInbox is set once a barrier can come back.
	hasInbox bool
}

func dial(t *testing.T, address string) *client {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(20 * time.Second)); err != nil {
		t.Fatal(err)
	}
	return &client{Client: rawclient.New(conn)}
}

func (c *client) play(s step, known tokens, unordered bool) error {
	recorded, err := hex.DecodeString(s.Hex)
	if err != nil {
		return err
	}
	switch s.Dir + " " + s.Kind {
	case "c2d frame":
		return c.send(known.rewrite(recorded))
	case "d2c frame":
		ours, err := c.receive()
		if err != nil {
			return err
		}
		if difference := known.difference(recorded, ours, unordered); difference != "" {
			return errors.New(difference)
		}
		return nil
	case "c2d close":
		return c.hangUp()
	case "d2c close":
		return c.expectEnd()
	case "c2d version", "c2d options":
		_, err := c.Write(recorded)
		return err
	case "d2c version", "d2c options":
		ours := make([]byte, len(recorded))
		if _, err := io.ReadFull(c, ours); err != nil || bytes.Equal(ours, recorded) {
			return err
		}
		return errors.New("got " + hex.EncodeToString(ours))
	}
	return errors.New("unknown kind of step: " + s.Kind)
}

// send returns once the daemon has acted on the frame. The protocol has no
// acknowledgements, and the next step may be another connection's.
func (c *client) send(frame rawclient.Frame) error {
	if _, err := c.Write(frame); err != nil {
		return err
	}
	if session, ok := rvmsg.View(frame).Get("session"); ok {
		c.ID = string(session.Text())
	}
	c.hasInbox = c.hasInbox || frame.Subject() == c.Inbox(">")
	return c.barrier()
}

func (c *client) barrier() error {
	if !c.hasInbox {
		return nil
	}
	arrived, err := c.Sync()
	c.early = append(c.early, arrived...)
	return err
}

func (c *client) receive() (rawclient.Frame, error) {
	if len(c.early) == 0 {
		return c.Next()
	}
	frame := c.early[0]
	c.early = c.early[1:]
	return frame, nil
}

// hangUp first collects whatever else the daemon had for this client, since a
// delivery too many is as wrong as one too few.
func (c *client) hangUp() error {
	if err := c.barrier(); err != nil {
		return err
	}
	if err := c.Conn.(*net.TCPConn).CloseWrite(); err != nil {
		return err
	}
	return c.expectEnd()
}

func (c *client) expectEnd() error {
	var extra []string
	for {
		frame, err := c.receive()
		switch {
		case err == nil:
			extra = append(extra, frame.Subject())
		case len(extra) > 0:
			return errors.New("frames that the recording lacks: " + strings.Join(extra, ", "))
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}
