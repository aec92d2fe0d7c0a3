about: A certified message is accepted without a sync.
file: actors/ledger/journal.go
find: ', Data: f.data}, port.Op{Verb: port.Sync, Path: name})'
replace: ', Data: f.data})'
scenario: certified
seed: 6
