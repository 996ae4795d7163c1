package release_test

import (
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
)

func TestTheShellIsOfferedTaskIDs(t *testing.T) {
	t.Parallel()
	w := harness.New(t, map[string]string{
		"specs/tasks/app/IMPLEMENTATION_PLAN.md": "---\nunit: app\n---\n\n# App\n",
		"specs/tasks/app/01-old.md":              "---\ntask: 1\nstatus: complete\nbackpressure: \"true\"\n---\n\n# Old\n",
		"specs/tasks/app/02-new.md":              "---\ntask: 2\nstatus: pending\nbackpressure: \"true\"\n---\n\n# New\n",
	})
	const finished, open = "app/1\tcomplete: Old\n", "app/2\tpending: New\n"
	for typed, want := range map[string]string{
		"why ": finished + open, "log app/1": finished, "skip ": open, "run --task app/2": open, "answer app/2 ": "", "diff web": "",
	} {
		out := w.Pawl(0, append([]string{"__complete"}, strings.Split(typed, " ")...)...)
		if !strings.HasPrefix(out, want+":") {
			t.Errorf("after %q the shell is offered:\n%s", typed, out)
		}
	}
}
