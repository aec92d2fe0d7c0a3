about: A partition makes an ordinary group doubly active, and a strict one not.
duration: 20s
hosts:
  - {name: east, arbiter: true}
  - {name: west, count: 2, arbiter: true}
clients:
  - {name: ordinary-primary, host: east, do: [member: {of: ORDINARY, weight: 2}]}
  - {name: ordinary-standby, host: west-1, do: [member: {of: ORDINARY, weight: 1}]}
  - {name: strict-primary, host: east, do: [member: {of: STRICT, weight: 2, strict: true}]}
  - {name: strict-standby, host: west-1, do: [member: {of: STRICT, weight: 1, strict: true}]}
faults:
  - cut: {host: east, at: 6s, for: 10s}
