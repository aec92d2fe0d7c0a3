about: A sender goes flat out at 10 Gbit to three listeners that each lose 5%. Repair never stalls it for long.
duration: 1s
network: {rate: 10Gbit, loss: 5%}
hosts:
  - {name: feed}
  - {name: desk, count: 3}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 3000, size: 10KB}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
