about: A heavier member activates before the lighter one has stopped.
file: actors/ft/election.go
find: "p.above+p.activeBelow < m.Goal"
replace: "p.above < m.Goal"
scenario: groups
seed: 22
