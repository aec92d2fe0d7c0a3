about: A sender's host loses power between disk operations, in commits, compaction and recovery. Every accepted message survives.
duration: 60s
daemon: {max-ledger: 2MiB}
hosts: [{name: a}, {name: b}]
clients:
  - {name: tool, host: b, daemons: a, do: [certify: {subject: LOT, spread: 3, listeners: mes, count: 600, rate: 10, size: 300}]}
  - {name: mes, host: b, do: [collect: {subject: LOT.>, hoards: 2}]}
faults:
  - ambush: {host: a, every: 150, power: true}
