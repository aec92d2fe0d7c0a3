about: A receiver below the minimum pace is never named, however long others wait.
file: actors/bus/pace.go
find: 'if took >= minPace ||'
replace: 'if took >= 0 ||'
seed: 30
