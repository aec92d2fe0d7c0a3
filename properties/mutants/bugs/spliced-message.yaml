about: The bytes after a loss are joined to the message that it cut short.
file: actors/segment/receiver.go
find: 'r.broken = true'
replace: ''
seed: 6
