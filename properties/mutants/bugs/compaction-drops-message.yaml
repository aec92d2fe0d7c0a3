about: A sparse segment is removed without its messages being copied.
file: actors/ledger/reclaim.go
find: "l.live[s.number] == 0 {\n\t\t\tspent"
replace: "l.live[s.number] < s.size/4 {\n\t\t\tspent"
scenario: certified
seed: 12
