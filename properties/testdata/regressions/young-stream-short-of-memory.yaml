about: A new stream must keep its first packets for those who are joining, even when memory is short.
seed: 10033
duration: 1ms
network: {mode: peers}
daemon: {max-memory: 256KiB}
hosts:
  - {name: h4}
  - {name: h5}
clients:
  - name: c4
    host: h4
    at: 2.787s
    for: 7.538s
    do:
      - publish: {subject: A.Y, count: 42, up-to: 12KB}
  - name: c5
    host: h5
    do:
      - listen: {subject: A.*}
