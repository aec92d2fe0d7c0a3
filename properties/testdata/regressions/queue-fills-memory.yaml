about: A queue's backlog takes a daemon to its memory limit, and the tasks must still get out.
duration: 10s
daemon: {max-memory: 1MiB}
hosts:
  - {name: office}
  - {name: farm}
clients:
  - name: scheduler
    host: office
    do:
      - work: {queue: jobs, subject: JOB.>, scheduler-weight: 9, never-works: true}
  - name: worker
    host: farm
    do:
      - work: {queue: jobs, subject: JOB.>, tasks: 2, takes: 300ms}
  - name: caller
    host: office
    do:
      - publish: {subject: JOB.P, at: 5s, count: 100, size: 30KiB}
  - name: boss
    host: farm
    do:
      - certify: {subject: JOB.C, listeners: jobs, at: 5s, count: 100, size: 30KiB}
