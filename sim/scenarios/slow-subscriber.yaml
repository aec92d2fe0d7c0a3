about: One subscriber reads far below the minimum pace. It holds the feed back for about a second, and is then left behind.
duration: 8s
daemon: {max-consumer-buffer: 2MiB}
hosts:
  - {name: feed}
  - {name: desk, count: 2}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 1000, size: 8KiB}
  - name: slow
    host: desk-1
    reads: 400KB
    do:
      - listen: {subject: PRICE.>}
  - name: fast
    host: desk-2
    do:
      - listen: {subject: PRICE.>}
