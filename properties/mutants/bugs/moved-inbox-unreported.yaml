about: A client that has moved is not told that replies went to its old daemon.
file: actors/segment/directory.go
find: 'astray := moved || l.dropped'
replace: 'astray := false'
scenario: moving-client
seed: 1
