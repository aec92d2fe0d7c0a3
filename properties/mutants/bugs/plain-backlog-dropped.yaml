about: A scheduler that hands over drops the plain tasks that wait.
file: actors/dq/desk.go
find: "d.orphans = append(d.orphans, j.Task)"
replace: "_ = j"
scenario: properties/testdata/regressions/handover-with-a-backlog.yaml
seed: 1
