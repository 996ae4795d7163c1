#!/bin/sh
# The same for ralphex, whose agent ticks the first open task and says when none is left.
plan=docs/plans/plan.md
task=$(sed -n 's/^- \[ \] //p' $plan | head -n 1)
if [ -f "$BENCH/builder/$task" ]; then
	read -r seconds <"$BENCH/builder/$task"
	sleep "$seconds"
fi
echo done >"out/$task"
sed -i.old "s|^- \[ \] $task\$|- [x] $task|" $plan && rm $plan.old
text=Done.
grep -q '^- \[ \] ' $plan || text='<<<RALPHEX:ALL_TASKS_DONE>>>'
printf '{"type":"assistant","message":{"content":[{"type":"text","text":"%s"}]}}\n' "$text"
