about: A new leader takes the leases that it finds to have expired.
file: actors/arbiter/desk.go
find: "\t\t\t// The last leader may have renewed it a moment ago.\n\t\t\td.extend(now, h)"
replace: "\t\t\td.expires[h.token] = now"
scenario: groups
seed: 4
