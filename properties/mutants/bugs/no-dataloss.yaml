about: Packets are given up on without an advisory.
file: actors/segment/receiver.go
find: 'r.unsaid.Packets += uint64(packets)'
replace: ''
seed: 6
