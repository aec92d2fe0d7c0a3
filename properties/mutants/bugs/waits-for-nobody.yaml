about: Fair pacing waits for no receiver.
file: actors/bus/policy.go
find: 'p == Slowest || p == Fair && !receiver.Laggard()'
replace: 'p == Slowest'
seed: 5
