about: A leader that is cut off goes on renewing.
file: actors/arbiter/voter.go
find: "v.node.ReadIndex(be.AppendUint64(nil, v.rounds))"
replace: "v.confirmed(v.rounds)"
scenario: arbiters-cut-off
seed: 1
