package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/rvbus/rvbus/actors/ledger"
	"github.com/rvbus/rvbus/actors/loop"
)

// offerCertified adds the feature, and resumes the ledgers that the data folder holds.
func (r *root) offerCertified() {
	r.features = append(r.features, ledger.Feature(r.cfg.ledgerSettings))
	if r.cfg.Resume {
		r.family.Spawn(r.Scheduler.NewLoop("resume"), func(self *loop.Ref) actor.Actor {
			return ledger.NewResumer(r.Env, self, r.self)
		})
	}
}
