about: A feed that waits for nobody swamps a receiver until repair is impossible. Loss is reported, and delivery resumes.
duration: 4s
daemon: {pacing: none, repair-buffer: 512KiB}
hosts:
  - {name: feed}
  - {name: desk}
clients:
  - name: ticker
    host: feed
    do:
      - publish: {subject: PRICE.IBM, at: 100ms, count: 30000, rate: 100000, size: 200}
      - publish: {subject: PRICE.CALM, at: 2s, count: 100, rate: 100, size: 200}
  - name: screen
    host: desk
    do:
      - listen: {subject: PRICE.>}
faults:
  - throttle: {host: desk, rate: 20Mbit, for: 1s}
