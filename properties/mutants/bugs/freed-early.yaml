about: A packet is freed soon after it is sent, whether or not its receivers have it.
file: actors/segment/sender.go
find: 'case age >= s.cfg.Reliability:'
replace: 'case age >= linger:'
seed: 106
