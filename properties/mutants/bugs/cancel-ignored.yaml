about: A cancel leaves the interest in place.
file: actors/subscriber/interests.go
find: 'h.interests.Remove(sub, c.owner); !ok'
replace: '0, false; !ok'
seed: 4
