about: A task is reassigned after half its complete time.
file: actors/dq/workers.go
find: "due := r.since.Add(s.terms.Complete); due > now"
replace: "due := r.since.Add(s.terms.Complete / 2); due > now"
scenario: queue-clock-steps
seed: 1
