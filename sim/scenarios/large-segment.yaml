about: 500 daemons each miss 1% of a price feed's packets, and nothing is lost.
duration: 4s
network: {loss: 1%, jitter: 50us}
hosts:
  - {name: feed}
  - {name: desk, count: 499}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 2s, count: 1000, rate: 500, size: 1000}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
