// Package task is the calls of distributed queues, and a member's side of them.
// It is not API.
//
// A [Worker] is pure state on a link of its own. Its driver runs the tasks that
// it is handed, and reports each outcome. docs/queues.md describes the calls.
package task
