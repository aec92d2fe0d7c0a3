// Package rawclient speaks RV's client protocol on a bare socket, as one of
// RV's own libraries would: it uses none of our additions, and shares no
// protocol logic with the daemon or the Go client that it helps to judge. It
// leaves every write to its caller, who can batch frames or break them. It is
// not API.
package rawclient
