// Package rv is the Go client of rvbus. It also works through any other daemon
// that speaks Rendezvous's client protocol.
//
// [Dial] returns a [Transport], which sends, listens and requests, and which
// reconnects by itself. A transport, a [Listener] and a [Queue] are safe for
// use from any goroutine.
//
// A listener gets one sender's messages whole, once each and in order. Nothing
// is sent twice, and a loss is always reported, by an advisory: an ordinary
// message on a subject under _RV. Warnings and errors that no listener matches
// go to [Config].OnAdvisory.
//
// Callbacks that fall behind make the transport stop reading, so that the daemon
// slows the senders. The transport's other listeners then wait too.
package rv
