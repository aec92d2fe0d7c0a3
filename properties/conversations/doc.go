// Package conversations replays, against a real daemon on a real socket, the
// client conversations recorded in testdata/vectors. It holds only tests, and
// is not API.
package conversations
