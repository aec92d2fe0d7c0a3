about: A service that moved to another network while its ledger was being read loaded that ledger a second time.
seed: 1
duration: 4s
hosts: [{name: a}, {name: b}]
clients:
  - {name: tool, host: a, for: 500ms, do: [certify: {subject: LOT, absent: 1, count: 5}]}
  - {name: mover, host: a, group: 239.1.1.2, at: 1300ms, do: [certify: {subject: LOT, as: tool, count: 5}]}
  - {name: mes, host: b, group: 239.1.1.2, do: [collect: {subject: LOT}]}
faults:
  - disk: {host: a, latency: 500ms, at: 900ms, for: 2s}
  - kill: {daemon: a, at: 1s, for: 100ms}
