about: A server floods the inbox of a client that has died. Its replies to another client are neither lost nor held up for long.
duration: 6s
daemon: {repair-buffer: 1MiB}
hosts:
  - {name: server}
  - {name: desk, count: 2}
clients:
  - name: archive
    host: server
    do:
      - reply: {subject: IMAGE.GET, size: 100KB, after: 500ms}
  - name: mes
    host: server
    do:
      - reply: {subject: LOT.GET}
  - name: viewer
    host: desk-1
    for: 300ms
    do:
      - request: {subject: IMAGE.GET, at: 100ms, count: 40}
  - name: operator
    host: desk-2
    at: 3s
    do:
      - request: {subject: LOT.GET, at: 3100ms, count: 200, rate: 100}
