about: Two groups share service 7500, even on one host, amid foreign datagrams. Nothing crosses over.
duration: 2s
hosts:
  - {name: red}
  - {name: blue}
  - {name: both, ports: [7500, 7474]}
clients:
  - name: red
    host: [red, both]
    do:
      - listen: {subject: NEWS}
      - publish: {subject: NEWS, at: 100ms, count: 100, rate: 100}
  - name: blue
    host: blue
    group: 239.1.1.2
    do:
      - listen: {subject: NEWS}
      - publish: {subject: NEWS, at: 100ms, count: 100, rate: 100}
  - name: blue-beside-red
    host: both
    port: 7474
    group: 239.1.1.2
    do:
      - listen: {subject: NEWS}
faults:
  - stray: {host: both, at: 500ms}
