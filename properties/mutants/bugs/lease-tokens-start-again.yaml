about: Tokens start again once no lease is out.
file: actors/arbiter/table.go
find: "t.last++"
replace: "t.last = t.last*uint64(min(t.size, 1)) + 1"
scenario: arbiters-cut-off
seed: 1
