about: What a listener may have handled before is not marked.
file: actors/ledger/session.go
find: 'c.doubt = c.topic.last'
replace: 'c.doubt = 0'
scenario: certified
seed: 6
