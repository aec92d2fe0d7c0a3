about: A client moves to another daemon while replies are on their way. Those that miss it are reported, and the rest follow it.
duration: 4s
hosts:
  - {name: old}
  - {name: new}
  - {name: server}
  - {name: laptop, no-daemon: true}
clients:
  - name: asker
    host: laptop
    daemons: [old, new]
    do:
      - request: {subject: ASK, at: 100ms, count: 30, rate: 10}
  - name: answerer
    host: server
    do:
      - reply: {subject: ASK, after: 550ms}
faults:
  - cut: {host: server, at: 900ms, for: 400ms}
  - reset: {client: asker, at: 1020ms}
