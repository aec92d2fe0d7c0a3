about: A switch stops multicast to one host for 30 s, while unicast works. Nothing is lost, and it recovers.
duration: 40s
hosts:
  - {name: feed}
  - {name: desk}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 780, rate: 20}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - cut: {host: desk, only: multicast, at: 5s, for: 30s}
