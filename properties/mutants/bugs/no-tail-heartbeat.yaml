about: A heartbeat's head is ignored, so a lost last packet is never noticed.
file: actors/segment/receiver.go
find: 'r.learn(now, h.Head)'
replace: ''
seed: 15
