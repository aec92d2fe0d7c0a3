about: A sender and then a receiver freeze, for less and for more than the reliability window. Delivery resumes unaided.
duration: 60s
network: {udp-limit: 64KiB}
daemon: {reliability: 5s}
hosts:
  - {name: feed}
  - {name: desk}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 5900, rate: 100, size: 1000}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - freeze: {daemon: feed, at: 2s, for: 2s}
  - freeze: {daemon: desk, at: 6s, for: 2s}
  - freeze: {daemon: feed, at: 15s, for: 8s}
  - freeze: {daemon: desk, at: 35s, for: 8s}
