about: One of ten receivers drops 30% of a busy feed. It is named and loses messages; the rest lose none.
duration: 8s
daemon: {repair-buffer: 4MiB}
hosts:
  - {name: feed}
  - {name: desk, count: 9}
  - {name: bad, loss: 30%}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 15000, rate: 2000, size: 1200}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
  - name: victim
    host: bad
    do:
      - listen: {subject: PRICE.>}
