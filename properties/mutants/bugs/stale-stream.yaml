about: A restarted daemon has the stream id that it had before, and is taken for its old self.
file: actors/daemon/services.go
find: 'cfg.ID = packet.ID(r.Rand.Uint64())'
replace: 'cfg.ID = packet.ID(cfg.Network.Host().As16()[15])<<16 | packet.ID(r.port)'
seed: 17
