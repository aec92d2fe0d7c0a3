about: A first copy is taken although the one before it is missing.
file: actors/ledger/lane.go
find: 'case n.prev <= ln.last && s.hasRoom():'
replace: 'case s.hasRoom():'
scenario: certified
seed: 14
