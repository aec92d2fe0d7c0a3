about: Wall clocks jump an hour each way under a queue and its certified tasks. Nothing is taken over, repeated or expired.
duration: 20s
hosts:
  - {name: office}
  - {name: farm, count: 2}
clients:
  - name: worker
    host: farm
    do:
      - work: {queue: jobs, subject: JOB, tasks: 4, takes: 500ms, complete-time: 700ms}
  - name: boss
    host: office
    do:
      - certify: {subject: JOB, listeners: jobs, limit: 1m, count: 200, rate: 10}
faults:
  - clock: {host: [office, farm-1], step: 1h, at: 2s, for: 4s}
  - clock: {host: farm-2, step: 1h, behind: true, at: 5s, for: 3s}
  - clock: {host: [office, farm-1], step: 1h, behind: true, at: 10s, for: 4s}
  - clock: {host: farm-2, step: 1h, at: 13s, for: 3s}
