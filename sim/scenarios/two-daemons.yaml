about: Two daemons on one host share a service, and a client that asks for it with another network is refused.
duration: 2s
hosts:
  - {name: server, ports: [7500, 7474]}
clients:
  - name: asker
    host: server
    do:
      - request: {subject: ASK, at: 100ms, count: 100, rate: 100}
  - name: answerer
    host: server
    port: 7474
    do:
      - reply: {subject: ASK}
  - name: misfit
    host: server
    group: 239.9.9.9
    at: 500ms
    do:
      - listen: {subject: ASK}
