package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/rvbus/rvbus/actors/dq"
	"github.com/rvbus/rvbus/actors/ledger"
	"github.com/rvbus/rvbus/actors/loop"
)

// offerCertified adds the feature and the queues that rest on it, and resumes the
// ledgers that the data folder holds.
func (r *root) offerCertified() {
	r.features = append(r.features, ledger.Feature(r.cfg.ledgerSettings), dq.Feature())
	if r.cfg.Resume {
		r.family.Spawn(r.Scheduler.NewLoop("resume"), func(self *loop.Ref) actor.Actor {
			return ledger.NewResumer(r.Env, self, r.self)
		})
	}
}
