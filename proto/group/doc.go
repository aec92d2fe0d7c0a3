// Package group has the bytes of fault-tolerance groups: the calls between a
// member's library and its daemon, which docs/groups.md describes, and the
// signals between daemons. It is not API.
package group
