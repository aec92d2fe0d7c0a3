about: A heartbeat that was lost is never asked for.
file: actors/ft/gossip.go
find: "if m.asked = now; m.seat == nil {"
replace: "if m.asked = now; false {"
scenario: lost-heartbeats
seed: 1
