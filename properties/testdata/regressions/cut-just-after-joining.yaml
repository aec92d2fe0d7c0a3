about: A daemon that is cut off just after it first hears a stream must report what it then cannot get.
duration: 10s
network: {mode: multicast}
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
  - cut: {host: b, at: 3000250us, for: 4s}
