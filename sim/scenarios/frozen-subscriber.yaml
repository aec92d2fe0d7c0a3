about: One of five subscribers freezes at full rate. The others pause once and lose nothing; it wakes to SLOWCONSUMER.
duration: 5s
network: {mode: local}
daemon: {max-consumer-buffer: 2MiB}
hosts:
  - {name: server}
clients:
  - name: ticker
    host: server
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 4000, rate: 2000, size: 4000}
  - name: screen
    host: server
    count: 5
    do:
      - listen: {subject: PRICE.>}
faults:
  - freeze: {client: screen-5, at: 500ms, for: 4s}
