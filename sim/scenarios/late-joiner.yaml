about: Receivers join a minute into a feed, one in the middle of a large message. They start at the present.
duration: 64s
hosts:
  - {name: feed}
  - {name: desk, count: 2}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, count: 1280, rate: 20}
      - publish: {subject: PRICE.BOOK, at: 62s, size: 4MB}
  - name: first
    host: desk-1
    at: 60010ms
    do:
      - listen: {subject: PRICE.>}
  - name: second
    host: desk-2
    at: 62020ms
    do:
      - listen: {subject: PRICE.>}
