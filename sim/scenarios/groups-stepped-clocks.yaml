about: Wall clocks step an hour each way under an ordinary group and a strict one, and no role changes hands.
duration: 40s
hosts:
  - {name: h, count: 3, arbiter: true}
clients:
  - {name: ordinary-primary, host: h-1, do: [member: {of: ORDINARY, weight: 2}]}
  - {name: ordinary-standby, host: h-2, do: [member: {of: ORDINARY, weight: 1}]}
  - {name: strict-primary, host: h-2, do: [member: {of: STRICT, weight: 2, strict: true}]}
  - {name: strict-standby, host: h-3, do: [member: {of: STRICT, weight: 1, strict: true}]}
faults:
  - clock: {host: h-1, step: 1h, at: 16s, for: 8s}
  - clock: {host: h-2, step: 1h, behind: true, at: 18s, for: 8s}
  - clock: {host: h-3, step: 1h, at: 20s, for: 8s}
  - clock: {host: h, step: 1h, behind: true, at: 30s, for: 5s}
