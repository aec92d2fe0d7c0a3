about: A message counts as confirmed once it has been delivered.
file: actors/ledger/lane.go
find: 'ln.open.add(taken)'
replace: 's.touch(ln)'
scenario: certified
seed: 19
