about: Each arbiter in turn loses its power, and then each its disk. A strict member with a lease of 2 s notices nothing.
duration: 50s
hosts:
  - {name: arbiter, count: 3, arbiter: true}
  - {name: app}
clients:
  - {name: holder, host: app, do: [member: {of: LEDGER, weight: 1, strict: true, activation: 2s}]}
faults:
  - crash: {host: arbiter-1, at: 5s, for: 3s}
  - crash: {host: arbiter-2, at: 12s, for: 3s}
  - crash: {host: arbiter-3, at: 19s, for: 3s}
  - wipe: {daemon: arbiter-1, at: 26s, for: 3s}
  - wipe: {daemon: arbiter-2, at: 33s, for: 3s}
  - wipe: {daemon: arbiter-3, at: 40s, for: 3s}
