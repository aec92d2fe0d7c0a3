about: A sender's first packet, a lone message and an inbox reply are lost, each with the next heartbeat. All arrive.
duration: 40s
hosts:
  - {name: tool}
  - {name: server}
clients:
  - name: alarm
    host: tool
    at: 1s
    do:
      - publish: {subject: ALARM.FIRST}
      - publish: {subject: ALARM.LONE, at: 15s}
      - request: {subject: LOT.GET, at: 30s}
  - name: mes
    host: server
    do:
      - listen: {subject: ALARM.>}
      - reply: {subject: LOT.GET}
faults:
  - cut: {host: tool, only: outgoing, at: 1s, for: 3ms}
  - drop: {host: tool, packets: data, count: 1, at: 15s, for: 1s}
  - drop: {host: tool, packets: heartbeat, count: 1, at: 15s, for: 1s}
  - drop: {host: server, packets: data, count: 1, at: 30s, for: 1s}
  - drop: {host: server, packets: heartbeat, count: 1, at: 30s, for: 1s}
