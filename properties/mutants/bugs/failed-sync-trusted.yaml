about: A failed sync counts as one that succeeded.
file: actors/ledger/journal.go
find: 'l.busy = false'
replace: 'if l.busy = false; job.Err != nil && job.Done == len(ops)-1 && ops[job.Done].Verb == port.Sync { job.Err = nil }'
scenario: certified
seed: 166
