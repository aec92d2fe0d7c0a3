about: A daemon that joins while its interface is down must still fit its packets to the MTU.
seed: 173
duration: 1ms
network: {mtu: 576}
hosts:
  - {name: h1}
  - {name: h2}
  - {name: h3}
clients:
  - {name: c1, host: h1}
  - name: c2
    host: h2
    do:
      - listen: {subject: A.>}
  - name: c4
    host: h3
    daemons: h1
    do:
      - publish: {subject: A.Y, count: 4}
faults:
  - unplug: {host: h1, for: 1ms}
