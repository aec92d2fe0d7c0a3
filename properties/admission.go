package properties

import (
	"slices"

	"github.com/rvbus/rvbus/sim/history"
)

func init() { register("Admission", admission) }

// admission checks that a daemon turns a client away only for cause. A client
// that is refused is owed nothing, so no other checker would notice.
func admission(h *history.History, f *findings) {
	for note, r := range history.Notes[history.Refused](h) {
		clash := slices.ContainsFunc(h.Conns, func(c history.Conn) bool {
			return c.Service == r.Service && c.Segment != r.Segment && c.From <= note.At && h.Daemons[c.Daemon].Host == r.Host
		})
		// A daemon that is stopping, or whose interface is down, has cause too.
		hindered := slices.ContainsFunc(h.Faults, func(fault history.Fault) bool {
			return fault.Effect != history.Noise && fault.Client == "" && slices.Contains(fault.Hosts, r.Host) &&
				fault.Overlaps(history.Span{From: note.At - recovery, To: note.At})
		})
		if r.Conflict && !clash || !r.Conflict && !hindered {
			f.add("refused without cause", note.At, note.Host, "%v", r)
		}
	}
}
