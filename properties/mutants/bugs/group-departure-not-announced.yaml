about: A member that has gone is left to time out.
file: actors/ft/gossip.go
find: "if m.seat != nil && e.sounds(now, &m.telling) {"
replace: "if m.seat != nil && e.sounds(now, &m.telling) && m.Standing != group.Gone {"
scenario: groups
seed: 54
