about: A primary and its standby lose 5% beside a publisher that fills their link, and keep their roles. A partition then doubles the role, which is reported and undone.
duration: 60s
network: {loss: 5%, rate: 2Mbit}
daemon: {min-pace: 16KiB, udp-buffer-size: 32KiB}
hosts:
  - {name: a}
  - {name: b}
clients:
  - {name: primary, host: a, do: [member: {of: DESK, weight: 2, heartbeat: 500ms, activation: 1s}]}
  - {name: standby, host: b, do: [member: {of: DESK, weight: 1, heartbeat: 500ms, activation: 1s}]}
  - {name: feed, host: a, do: [publish: {subject: PRICE, at: 1s, count: 8000, size: 1200}]}
  - {name: screen, host: b, do: [listen: {subject: PRICE}]}
faults:
  - cut: {host: a, at: 50s, for: 5s}
