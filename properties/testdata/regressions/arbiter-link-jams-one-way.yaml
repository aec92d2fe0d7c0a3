about: After heavy loss, TCP holds up what a daemon sends to the leading arbiter while the statuses still come. It must dial again.
seed: 581
duration: 4s
network: {latency: 10us, rate: 10Gbit, tcp-buffer: 16KiB}
daemon: {max-memory: 256KiB, packet-size: 512, repair-buffer: 64KiB, first-sequence: 4294967221}
hosts:
  - {name: h1, arbiter: true}
  - {name: h2, ports: [7500, 7474], arbiter: true}
  - {name: h3, arbiter: true}
  - {name: remote, no-daemon: true}
clients:
  - name: c1
    host: h1
    do:
      - listen: {subject: "*.X"}
  - name: c2
    host: h2
    do:
      - listen: {subject: ">"}
      - listen: {subject: _LOCAL.X}
      - listen: {subject: A.X, at: 120ms}
      - publish: {subject: B.X, count: 61, rate: 15, size: 200}
      - publish: {subject: A.X, count: 145, size: 200}
      - reply: {subject: ASK.X}
  - name: c3
    host: remote
    daemons: h3
    do:
      - publish: {subject: A.X.Z, count: 207, size: 200}
      - request: {subject: ASK.X, at: 921ms, count: 11, rate: 3, size: 6KB}
      - request: {subject: ASK.X, at: 44ms, count: 42, rate: 10, size: 200}
  - name: c4
    host: remote
    daemons: h1
    do:
      - listen: {subject: A.*}
      - publish: {subject: A.X, count: 29, rate: 7, size: 1400}
      - reply: {subject: ASK.X, after: 1s}
  - name: a2
    host: h2
    for: 3.529s
    do:
      - member: {of: G.a, weight: 1, strict: true, new-weight: 5, reweighs-at: 2.392s}
  - name: a3
    host: remote
    daemons: h3
    do:
      - member: {of: G.a, weight: 4, strict: true}
  - name: a4
    host: h1
    do:
      - member: {of: G.a, weight: 1, strict: true, takes: 2s}
  - name: a5
    host: remote
    daemons: [h3, h2]
    do:
      - member: {of: G.a, weight: 2, strict: true, new-weight: 1, reweighs-at: 2.042s, leaves-at: 2.189s}
  - name: b2
    host: remote
    daemons: h1
    at: 783ms
    do:
      - member: {of: G.b, weight: 4, heartbeat: 500ms, activation: 1s, strict: true}
  - name: b3
    host: h2
    do:
      - member: {of: G.b, weight: 2, heartbeat: 500ms, activation: 1s, strict: true, takes: 1ms}
faults:
  - drop: {host: h3, packets: other, count: 4, at: 2.135s}
  - garble: {host: h1, duplicate: 30%, reorder: 2%, at: 19ms, for: 3.98s}
  - garble: {host: h3, duplicate: 30%, at: 71ms, for: 1.83s}
  - cut: {host: h1, only: multicast, at: 1.589s, for: 2.377s}
  - loss: {rate: 30%, outgoing: true, at: 471ms, for: 1.548s}
  - cut: {host: h3, from: h3, at: 704ms, for: 143ms}
