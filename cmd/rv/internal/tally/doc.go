// Package tally sends numbered messages, and checks each one as it arrives. It
// is not API.
package tally
