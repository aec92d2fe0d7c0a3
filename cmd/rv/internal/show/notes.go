package show

import (
	"fmt"
	"io"
	"log"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/rvbus/rvbus/client/rv"
)

// Notes writes lines for the person at the terminal. Any goroutine may use it.
type Notes struct {
	log  *log.Logger
	enc  encoding.Encoding
	said sync.Map
}

// NewNotes returns notes that start with the program's name. The encoding is
// that of the bus.
func NewNotes(out io.Writer, program string, enc encoding.Encoding) *Notes {
	return &Notes{log: log.New(out, program+": ", 0), enc: enc}
}

// Say writes one line.
func (n *Notes) Say(format string, args ...any) {
	n.log.Print(Printable(fmt.Sprintf(format, args...)))
}

// Once is Say, the first time that it is given a format.
func (n *Notes) Once(format string, args ...any) {
	if _, repeat := n.said.LoadOrStore(format, true); !repeat {
		n.Say(format, args...)
	}
}

// Advisory reports an advisory that was not asked for.
func (n *Notes) Advisory(m *rv.Message) {
	n.Say("advisory: %s", appendText(nil, m, Style{Encoding: n.enc}))
}

// Subject makes a subject readable, from the bytes that it has on the bus.
func (n *Notes) Subject(raw string) string { return busText(raw, n.enc) }
