about: A laggard is still waited for.
file: actors/bus/policy.go
find: 'p == Fair && !receiver.Laggard()'
replace: 'p == Fair'
seed: 21
