about: Each of three arbiters, with a strict member on its host, is cut off again and again. The lease is shorter than a leader takes to notice.
duration: 40s
hosts:
  - {name: h, count: 3, arbiter: true}
clients:
  - {name: member, host: h, do: [member: {of: LEDGER, weight: 1, strict: true, heartbeat: 100ms, activation: 300ms}]}
faults:
  - cut: {host: h-1, at: 2000ms, for: 2s}
  - cut: {host: h-2, at: 6130ms, for: 2s}
  - cut: {host: h-3, at: 10260ms, for: 2s}
  - cut: {host: h-2, at: 14390ms, for: 2s}
  - cut: {host: h-1, at: 18520ms, for: 2s}
  - cut: {host: h-3, at: 22650ms, for: 2s}
  - cut: {host: h-3, at: 26780ms, for: 2s}
  - cut: {host: h-1, at: 30910ms, for: 2s}
  - cut: {host: h-2, at: 35040ms, for: 2s}
