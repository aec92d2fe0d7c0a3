about: A dead worker's certified task is dropped as a plain one is.
file: actors/dq/scheduler.go
find: "case !j.key.certified() && how != failed:"
replace: "case how != failed:"
scenario: queues
seed: 26
