agents:
  mine: {kind: command, command: [./agent.sh]}
roles: {builder: mine}
jobs: 2
checks: {jobs: 2}
