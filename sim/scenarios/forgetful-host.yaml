about: A listener's connection silently drops messages, which TCP never does, to show a violation.
duration: 4s
network: {loss: 2%}
hosts:
  - {name: feed}
  - {name: desk, count: 4}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 700, rate: 200, size: 600}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - cut: {host: desk-1, at: 500ms, for: 600ms}
  - freeze: {client: screen-2, at: 1500ms, for: 500ms}
  - forget: {client: screen-3, rate: 10%, at: 2500ms, for: 1s}
