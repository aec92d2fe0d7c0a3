about: SLOWCONSUMER counts only the last batch that was dropped.
file: actors/subscriber/output.go
find: 'c.dropped.messages + messages,'
replace: 'messages,'
seed: 6
