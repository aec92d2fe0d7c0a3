about: An inbox message that expired while its owner was cut off must be reported once the owner is heard again.
seed: 11861
duration: 15s
daemon: {reliability: 5s}
hosts:
  - {name: h1, ports: [7500, 7474]}
clients:
  - name: c1
    host: h1
    do:
      - request: {subject: ASK.Y}
  - name: c3
    host: h1
    port: 7474
    do:
      - reply: {subject: ASK.Y, after: 3.75s}
faults:
  - unplug: {host: h1, at: 1ms, for: 9.234s}
