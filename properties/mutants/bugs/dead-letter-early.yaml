about: A task is given up one attempt early.
file: actors/dq/scheduler.go
find: "j.failures >= s.terms.Attempts"
replace: "j.failures > 0 && j.failures+1 >= s.terms.Attempts"
scenario: queues
seed: 111
