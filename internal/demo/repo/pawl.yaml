# The agent is scripted: it replays demo-agent.yaml and calls no model.
# The checks, the gate and the commits are real.
version: 1
jobs: 4
agents:
  demo: {kind: scripted, command: [demo-agent.yaml]}
roles: {builder: demo, reviewer: demo, spec_maintainer: demo, planner: demo}
ladder:
  - {model: scripted, thinking: thinking}
  - {model: scripted, thinking: extended}
