about: One daemon's memory fills with the backlog of a frozen client that it waits for. Publishers on other hosts are not held up for long.
duration: 8s
hosts:
  - {name: full, daemon: {max-memory: 1MiB, pacing: slowest}}
  - {name: feed}
  - {name: desk}
clients:
  - name: hog
    host: full
    service: 7501
    do:
      - publish: {subject: BULK, at: 200ms, count: 400, size: 10KB}
  - name: sleeper
    host: full
    service: 7501
    do:
      - listen: {subject: BULK}
  - name: bystander
    host: full
    do:
      - listen: {subject: PRICE.>}
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 500ms, count: 7000, rate: 1000, size: 1200}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - freeze: {client: sleeper, at: 100ms}
