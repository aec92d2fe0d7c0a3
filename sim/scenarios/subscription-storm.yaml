about: 20,000 subscriptions churn under unmatched publishes, then all clients reconnect at once. A newcomer is still served.
duration: 3s
hosts:
  - {name: server}
clients:
  - name: cache
    host: server
    count: 10
    do:
      - churn: {subject: ITEM, holds: 2000, changes: 2000, rate: 1000}
  - name: ticker
    host: server
    do:
      - publish: {subject: UNHEARD.OF, count: 2000, rate: 1000}
      - publish: {subject: ITEM.1999, at: 100ms, count: 200, rate: 100}
  - name: newcomer
    host: server
    at: 1040ms
    do:
      - listen: {subject: ITEM.1999}
faults:
  - reset: {client: cache, at: 1s}
