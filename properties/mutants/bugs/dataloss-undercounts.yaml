about: DATALOSS counts half of the messages.
file: actors/segment/receiver.go
find: 'r.unsaid.Messages += uint64(messages)'
replace: 'r.unsaid.Messages += uint64(messages / 2)'
seed: 6
