about: A scheduler that hands over to another daemon must pass on the plain tasks that wait.
duration: 20s
hosts:
  - {name: office}
  - {name: farm}
clients:
  - name: first
    host: office
    do:
      - work: {queue: jobs, subject: JOB.>, scheduler-weight: 1, takes: 300ms}
  - name: second
    host: farm
    at: 7s
    do:
      - work: {queue: jobs, subject: JOB.>, scheduler-weight: 9, takes: 300ms}
  - name: caller
    host: office
    do:
      - publish: {subject: JOB.P, at: 5s, count: 60}
