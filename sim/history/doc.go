// Package history is the record of a simulated run: what the clients and the
// ports saw, and what was done to them. It is not API.
//
// The simulator writes a History; checkers and the timeline read it. It holds
// nothing from inside a daemon but what an operator could see too: its
// settings, its log and its memory gauge.
//
// Tables refer to one another by index. Times are true simulated time since
// the start of the run, whatever the hosts' own clocks say.
package history
