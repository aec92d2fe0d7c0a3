// Mutants shows that the simulator and its checkers can find bugs, by planting
// some. It is not API.
//
// Each file in the bugs folder is one small edit of the real code. This program
// builds rvsim with that edit, through `go build -overlay`, so the tree is never
// changed, and fails unless a checker then reports a violation.
//
//	go run ./properties/mutants [NAME...]            search 200 seeds for each
//	go run ./properties/mutants -record [NAME...]    and write the seed into its file
//	go run ./properties/mutants -replay [NAME...]    run each on its recorded seed
//
// A file looks like this. The text to find must occur exactly once, so that a
// change to the code cannot quietly disarm it.
//
//	about: A lost last packet is never noticed.
//	file: actors/segment/sender.go
//	find: 's.beat(now)'
//	replace: ''
//	seed: 7
//
// With `scenario`, the seeds are those of that scenario and not of the default.
package main
