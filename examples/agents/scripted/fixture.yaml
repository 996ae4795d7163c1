# A scripted agent. The first rule that matches a call answers it.
- task: "flaky/*"
  role: builder
  attempt: 1
  reply: {ok: false, reason: "Giving up once, to show an escalation."}

- role: builder
  say: Writing hello.txt.
  write: {hello.txt: "hello\n"}
  run: grep -qx hello hello.txt
  reply: {ok: true, subject: "feat: say hello"}

- role: reviewer
  reply: {status: approved, summary: It does what the task asks.}

- role: spec_maintainer
  reply: {status: no_changes_needed}

- role: planner
  reply:
    status: proposed_tasks
    derived_tasks:
      - {id: hello, title: Say hello, files: [hello.txt], check: grep -qx hello hello.txt}
