about: A program freezes while it has a certified name. Its successor takes the name after two seconds, and gets what it had not confirmed.
hosts: [{name: a}, {name: b}]
clients:
  - {name: tool, host: a, do: [certify: {subject: LOT.MOVE, listeners: MES, count: 100, rate: 10}]}
  - {name: first, host: b, for: 9s, do: [collect: {subject: LOT.>, as: MES}]}
  - {name: second, host: b, at: 3s, do: [collect: {subject: LOT.>, as: MES}]}
faults:
  - freeze: {client: first, at: 2s, for: 7500ms}
