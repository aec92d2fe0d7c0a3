// Package contract holds the simulated ports and the real ones to the same
// tests, one for each sentence of actors/port that loopback can show, so that
// the simulated world cannot drift from the real one. It is not API.
//
// What needs a second host or a power cut (a silent peer, unsynced data, a full
// volume) is tested for the simulation in netsim.
package contract
