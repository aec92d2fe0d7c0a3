about: Messages of 1 MB cross a network with MTU 1400 that discards fragments. All arrive.
duration: 1s
network: {mtu: 1400}
hosts:
  - {name: tool}
  - {name: store}
clients:
  - name: camera
    host: tool
    do:
      - publish: {subject: IMAGE, at: 100ms, count: 3, size: 1MB}
  - name: archive
    host: store
    do:
      - listen: {subject: IMAGE}
