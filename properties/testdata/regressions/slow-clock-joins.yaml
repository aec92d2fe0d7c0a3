about: A newcomer with a slow clock, cut off from a sender, must still get what was sent just after it joined.
seed: 6217
duration: 16s
hosts:
  - {name: h2}
  - {name: h3}
  - {name: h4}
clients:
  - name: c2
    host: h2
    at: 8.114s
    do:
      - listen: {subject: A.X}
  - name: c4
    host: h4
    do:
      - publish: {subject: A.*, count: 117, rate: 14}
  - {name: c7, host: h3}
faults:
  - clock: {host: h2, drift: 2%, behind: true, for: 15.366s}
  - cut: {host: h4, at: 5.382s, for: 7.916s}
