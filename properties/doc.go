// Package properties holds a simulated run to the bus's promises. It is not API.
//
// A checker reads a [history.History], which has only what clients, ports and
// operators saw, and returns the violations that it finds. It must be
// repeatable, and may excuse only what the promise itself excuses. Each has a
// test that shows it failing, and planted bugs in the mutants folder that it
// catches.
package properties
