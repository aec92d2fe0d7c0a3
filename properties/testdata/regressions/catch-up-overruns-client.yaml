about: A daemon that catches up by repairs must pace them to its clients, and drop nothing.
seed: 1242
duration: 1s
network: {jitter: 500us, loss: 1%, udp-limit: 208KiB, tcp-buffer: 64KiB}
daemon: {max-consumer-buffer: 64KiB}
hosts:
  - {name: h1}
  - {name: h3}
  - {name: h4}
  - {name: h6}
clients:
  - name: c1
    host: h1
    do:
      - publish: {subject: A.X, count: 125, size: 4KB}
  - {name: c3, host: h3}
  - name: c4
    host: h6
    daemons: h4
    do:
      - listen: {subject: "*.X"}
faults:
  - cut: {host: h1, for: 656ms}
