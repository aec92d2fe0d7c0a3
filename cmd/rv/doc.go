// Rv sends, hears and measures messages from a shell. Its commands are described
// in docs/rv.md. The package is not API.
//
// Each command is a file here, with its help and flags, and a line in commands.
// What it does is under internal/.
package main
