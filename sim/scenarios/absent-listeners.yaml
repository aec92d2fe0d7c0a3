about: A sender has 500 listeners that never come, and two programs on two hosts claim one name. Discovery backs off, and both are told.
duration: 5m
hosts: [{name: a}, {name: b}, {name: c}]
clients:
  - {name: tool, host: a, do: [certify: {subject: LOT.MOVE, absent: 500, listeners: MES, at: 1s, count: 20, rate: 1}]}
  - {name: first, host: b, do: [collect: {subject: LOT.>, as: MES}]}
  - {name: second, host: c, at: 5s, for: 20s, do: [collect: {subject: LOT.>, as: MES}]}
