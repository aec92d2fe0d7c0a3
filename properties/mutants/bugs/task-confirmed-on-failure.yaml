about: A task that has failed is confirmed.
file: actors/dq/office.go
find: "o.report(now, w, r.key, failed)"
replace: "o.report(now, w, r.key, completed)"
scenario: queues
seed: 7
