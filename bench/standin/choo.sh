#!/bin/sh
# The same for choo, whose agent marks the first ready task itself. choo does
# not review each task, so the stand-in sleeps for the review as well.
for prompt; do :; done
case $prompt in *"- File: "*) ;; *) exit 0 ;; esac
file=${prompt#*- File: }
file=${file%%
*}
unit=${PWD##*/}
number=${file%%-*}
task=$unit/${number#0}
file=specs/tasks/$unit/$file
for role in builder reviewer; do
	if [ -f "$BENCH/$role/$task" ]; then
		read -r seconds <"$BENCH/$role/$task"
		sleep "$seconds"
	fi
done
echo done >"out/$task"
sed -i.old 's/^status: .*/status: complete/' "$file" && rm "$file.old"
