about: A ledger's disk fills, and its daemon restarts while it is full. Sends fail by name, nothing accepted is lost, and sending resumes.
duration: 20s
daemon: {max-ledger: 2MiB}
hosts: [{name: a}, {name: b}]
clients:
  - {name: tool, host: a, do: [certify: {subject: LOT.MOVE, listeners: mes, count: 400, rate: 20, size: 1000}]}
  - {name: mes, host: b, at: 11s, do: [collect: {subject: LOT.>}]}
faults:
  - disk: {host: a, full: true, at: 3s, for: 12s}
  - kill: {daemon: a, at: 6s, for: 1s}
