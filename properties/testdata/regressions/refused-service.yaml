about: Refusing a service that is out of range must not disturb the rest of that read.
duration: 1s
hosts:
  - {name: h1}
faults:
  - rogue: {daemon: h1, sends: bad-service}
