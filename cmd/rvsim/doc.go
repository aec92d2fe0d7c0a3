// Rvsim runs the real daemon and client on a simulated network, clock and disk,
// and holds each run to rvbus's promises. One seed repeats a run exactly.
//
// Its commands and flags are offered; its Go code is not API. `rvsim -help`
// lists them, and docs/simulation.md explains them.
package main
