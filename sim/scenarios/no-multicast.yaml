about: With unicast only, programs exchange broadcasts and requests through a peer list and a remote daemon.
duration: 2s
network: {mode: peers, loss: 1%}
hosts:
  - {name: node, count: 3}
  - {name: pod, no-daemon: true}
clients:
  - name: server
    host: node
    do:
      - listen: {subject: NEWS}
      - reply: {subject: ASK}
  - name: app
    host: pod
    daemons: node
    do:
      - publish: {subject: NEWS, at: 500ms, count: 100, rate: 100}
      - request: {subject: ASK, at: 500ms, count: 100, rate: 100}
