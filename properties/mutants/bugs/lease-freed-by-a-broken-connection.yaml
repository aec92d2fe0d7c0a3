about: A lease is freed when its holder's daemon loses the holder.
file: actors/arbiter/desk.go
find: "c != nil && c.Spent == h.token"
replace: "c != nil && (c.Spent == h.token || c.Withdrawn)"
scenario: groups
seed: 5
