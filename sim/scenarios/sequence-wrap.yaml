about: Counters wrap while a tiny repair buffer is reused, with loss, reordering and duplicates. Order holds.
duration: 4s
network: {loss: 3%}
daemon: {pacing: slowest, repair-buffer: 64KiB, first-sequence: 18446744073709551000}
hosts:
  - {name: plant, count: 2}
clients:
  - name: tool
    host: plant
    do:
      - listen: {subject: LOT.>}
      - publish: {subject: LOT.MOVE, at: 100ms, count: 3000, rate: 1000, size: 100, up-to: 2000}
faults:
  - garble: {duplicate: 10%, reorder: 5%, by: 500ms}
