// Package subscriber serves the clients of one service. It is not API.
//
// Its actor, the Hub, knows who listens to what. It reads batches from sources,
// which are clients and remote streams, and copies each run of frames to the
// backlogs of the clients that want it. A client with a long backlog holds back
// the sources that feed it, unless it is a laggard.
//
// Frames are forwarded as the bytes that came in. Nothing here looks inside an
// application's data.
package subscriber
