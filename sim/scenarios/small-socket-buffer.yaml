about: A burst of 20 MB meets the kernel's default socket buffer, and a receiver that pauses. Pacing and repair complete it.
duration: 1s
network: {rate: 10Gbit, udp-limit: 208KiB}
hosts:
  - {name: tool}
  - {name: store}
clients:
  - name: camera
    host: tool
    do:
      - publish: {subject: IMAGE, at: 100ms, count: 20, size: 1MB}
  - name: archive
    host: store
    do:
      - listen: {subject: IMAGE}
faults:
  - freeze: {daemon: store, at: 105ms, for: 50ms}
