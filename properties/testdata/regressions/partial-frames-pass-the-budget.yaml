about: A publisher that waits for memory must not be read again merely because it stopped inside a frame.
seed: 1878
duration: 1ms
daemon: {max-memory: 256KiB, packet-size: 256}
hosts:
  - {name: h1}
clients:
  - name: c1
    host: h1
    do:
      - publish: {subject: A.X, count: 500, size: 4KB}
