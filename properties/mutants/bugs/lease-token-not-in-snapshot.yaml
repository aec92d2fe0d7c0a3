about: The highest token is forgotten in a restart.
file: actors/arbiter/table.go
find: "b := be.AppendUint64(nil, t.last)"
replace: "b := be.AppendUint64(nil, 0)"
scenario: groups
seed: 4
