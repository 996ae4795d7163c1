package proc_test

import (
	"os/exec"
	"testing"

	"pawl/internal/proc"
)

func TestShellTextFailsWhenAnyLineFails(t *testing.T) {
	for text, want := range map[string]int{
		// One line is the shell's business.
		"false; true":                      0,
		"grep x /dev/null; test $? = 1\n":  0,
		"-x 2>/dev/null || true":           0,
		"false; true\ntrue":                0,
		"grep x /dev/null; test $? = 1\n:": 0,

		"true\ntrue":                              0,
		"false\ntrue":                             1,
		"true\nfalse":                             1,
		"(exit 3) # why\n\n# next\n! false":       3,
		"no-such-program\ntrue":                   127,
		"false && true\ntrue":                     1,
		"! true\ntrue":                            1,
		"true | false\ntrue":                      1,
		"false;\ntrue":                            1,
		"false\n>out echo é":                      1,
		"false\necho $?":                          1,
		"false\nx=$(true; echo $?)":               1,
		"false && exit 0\ntrue":                   1,
		"true\nfalse && exit":                     1,
		"grep -q x <<EOF\ny\nEOF\ntrue":           1,
		"if true; then\nfalse\ntrue\nfi":          1,
		"if false; then :\nelse\nfalse\n:\nfi":    1,
		"for n in 1 2; do\ntest $n = 2\ndone":     1,
		"case a in\na)\nfalse\ntrue;;\nesac":      1,
		"(\nfalse\ntrue\n) && true":               1,
		"{\nfalse\ntrue\n}":                       1,
		"f() {\nfalse\ntrue\n}\nf\ntrue":          1,
		"echo a | while read x; do\n! :\n:\ndone": 1,
		"true && { echo bad; exit 4; }\ntrue":     4,
		"true\nif":                                2,

		// What spans lines stays whole.
		"mkdir d\ncd d\nx=1\ntouch f$x\ntest -f ../d/f1":        0,
		"cat >f <<'EOF'\nfalse\nb\nEOF\ntest $(wc -w <f) = 2":   0,
		"for n in 1; do\ncat <<EOF\nfalse\nEOF\ndone\ntrue":     0,
		"test a \\\n = a\ntrue &&\n true\necho a |\n grep -q a": 0,
		"x='a\nb'\ntest \"$x\" = \"$(printf 'a\\nb')\"":         0,
		"true &\nwait":                                                0,
		"set -eu -- a\ntrue\ntest $1 = a":                             0,
		"for n in 1; do (\ntrue\n) done":                              0,
		"#!/bin/sh\n# only a comment":                                 0,
		"false || true\ntrue":                                         0,
		"if false\nthen false\nfi\nwhile false\ndo :\ndone":           0,
		"f() {\nfalse\ntrue\n}\nif f; then exit 9; fi":                0,
		"grep x /dev/null\ntest $? = 1":                               0,
		"(exit 5)\nstatus=$?\ntrue\nexit $status":                     5,
		"false\nif [ $? = 0 ]; then exit 9; fi":                       0,
		"false && exit 1\nfalse && { echo bad; exit 1; }; true\ntrue": 0,
		"for n in 1 2; do\n[ $n = 1 ] && continue\ntrue\ndone":        0,
		"for n in 1; do false && exit 1; done\ntrue":                  0,
	} {
		args := proc.Shell(text)
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir = t.TempDir()
		output, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != want {
			t.Errorf("%q exits with %d, want %d\n%s", text, got, want, output)
		}
	}
}

func TestShellTextNamesTheLineThatFailed(t *testing.T) {
	args := proc.Shell("echo one\n\ntest -f missing\necho two")
	output, _ := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
	if want := "one\nline 3 failed with status 1\n"; string(output) != want {
		t.Errorf("got %q, want %q", output, want)
	}
}
