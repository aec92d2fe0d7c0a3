about: A desk does not tell a new scheduler what its workers hold.
file: actors/dq/desk.go
find: "d.sendHeld(s, holds)"
replace: ""
scenario: queues
seed: 16
