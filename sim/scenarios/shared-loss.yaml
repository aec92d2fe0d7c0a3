about: Twenty receivers all miss the same packets. Each costs about one repair, and a second service is not slowed.
duration: 2s
hosts:
  - {name: feed}
  - {name: desk, count: 20}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 1000, rate: 1000, size: 1000}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
  - name: orders
    host: feed
    service: 7501
    do:
      - publish: {subject: ORDER.NEW, at: 100ms, count: 1000, rate: 1000}
  - name: books
    host: desk-1
    service: 7501
    do:
      - listen: {subject: ORDER.>}
faults:
  - drop: {host: feed, service: 7500, packets: data, count: 50, every: 10, at: 100ms}
