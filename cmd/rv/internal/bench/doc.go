// Package bench measures the message rate and the round trip between two
// transports, checking every message on the way. It is not API.
package bench
