about: The first arbiter loses its disk after the others have voted for it, and before they have its log. They must found again.
seed: 495
duration: 7ms
hosts:
  - {name: h1, arbiter: true}
  - {name: h2, arbiter: true}
  - {name: h3, arbiter: true}
clients:
  - name: a3
    host: h1
    do:
      - member: {of: G.a, weight: 2, strict: true}
faults:
  - wipe: {daemon: h1, at: 6ms, for: 1ms}
