// Package show writes what rv has to say: messages on standard output, and notes
// on standard error. Nothing that came from the bus leaves it able to steer a
// terminal. It is not API.
package show
