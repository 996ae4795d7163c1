#!/bin/sh
# Sleeps for as long as the task's step is meant to take, and does its work.
if [ -f "$BENCH/$PAWL_ROLE/$PAWL_TASK" ]; then
	read -r seconds <"$BENCH/$PAWL_ROLE/$PAWL_TASK"
	sleep "$seconds"
fi
if [ "$PAWL_ROLE" = reviewer ]; then
	echo '{"status": "approved", "summary": "Fine.", "findings": []}'
else
	echo done >"out/$PAWL_TASK"
fi
