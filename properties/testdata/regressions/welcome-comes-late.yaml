about: A newcomer whose reports are lost for longer than packets are kept must report the loss.
duration: 10s
network: {mode: peers}
hosts: [{name: a}, {name: b}]
clients:
  - name: pub
    host: a
    do:
      - publish: {subject: X, at: 100ms, count: 800, rate: 100}
  - name: sub
    host: b
    at: 3s
    do:
      - listen: {subject: X}
faults:
  - drop: {host: b, packets: report, count: 14, at: 2900ms}
