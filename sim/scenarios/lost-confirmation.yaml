about: The fourth task is never confirmed, later confirmations are lost, and the scheduler dies. Only the fourth runs again.
duration: 16s
hosts:
  - {name: office}
  - {name: farm, count: 2}
clients:
  - name: scheduler
    host: office
    do:
      - work: {queue: jobs, subject: JOB, scheduler-weight: 9, never-works: true}
  - name: worker
    host: farm
    count: 4
    do:
      - work: {queue: jobs, subject: JOB, takes: 300ms, slow: 4, lingers: 1h}
  - name: boss
    host: farm-1
    do:
      - certify: {subject: JOB, listeners: jobs, at: 4s, count: 60, rate: 20}
faults:
  - cut: {host: office, only: incoming, at: 5s, for: 1s}
  - crash: {host: office, at: 6s}
  - kill: {client: worker, at: 15s}
