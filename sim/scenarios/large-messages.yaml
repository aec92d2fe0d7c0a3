about: Two clients send messages of 100 KB to 20 MB at 2% loss, and some packets are lost for good. Each is whole or reported.
duration: 8s
network: {loss: 2%}
daemon: {reliability: 2s}
hosts:
  - {name: tool}
  - {name: store}
clients:
  - name: camera
    host: tool
    count: 2
    do:
      - publish: {subject: IMAGE.SMALL, at: 100ms, count: 7, rate: 1, size: 100KB, up-to: 1MB}
  - name: scanner
    host: tool
    do:
      - publish: {subject: IMAGE.WAFER, at: 1s, size: 5MB}
      - publish: {subject: IMAGE.WAFER, at: 6s, size: 20MB}
  - name: archive
    host: store
    do:
      - listen: {subject: IMAGE.>}
faults:
  - cut: {host: store, at: 1020ms, for: 4s}
