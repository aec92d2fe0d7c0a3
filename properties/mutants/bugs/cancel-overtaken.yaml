about: A publish that follows a cancel in one read takes the route of the publish before.
file: actors/subscriber/interests.go
find: "h.endRun()\n\tif count, ok :="
replace: 'if count, ok :='
seed: 4
