// Package interest records who listens to which subjects, and finds the
// listeners of a message. It is not API.
//
// Every pattern is one record in an arena, found by a hash of its wire bytes.
// Neither holds pointers, so millions of subscriptions cost the garbage
// collector next to nothing. Patterns with wildcards are also entered in a trie.
//
// The caller passes only subjects that passed subject.Check, uses an Index from
// one goroutine at a time, and does not change it while iterating over it. The
// order of every result depends on the calls made, never on the seed.
package interest
