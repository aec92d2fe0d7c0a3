about: The first packet of a gap is never asked for.
file: actors/segment/window.go
find: 'gap{from: w.known, end: end}'
replace: 'gap{from: packet.Earlier(w.known+1, end-1), end: end}'
seed: 4
