package setup_test

import (
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

func TestAVenvThatOnlyTheBuilderHasCostsOneBuild(t *testing.T) {
	tools.Require(t, "python3")
	const makeVenv = "python3 -m venv --without-pip .venv"
	for _, check := range []string{".venv/bin/python app.py", ". .venv/bin/activate && python app.py"} {
		t.Run(check, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Checks: []string{check}, Agent: makeVenv + "; touch app.py",
				Files: map[string]string{".gitignore": ".venv\n"},
			})
			p.Says(p.Pawl(3, "run"), "python3 -m venv .venv")
			p.Sh(makeVenv)
			p.Pawl(0, "resume")
			p.Calls("builder a/1 1")
		})
	}
}
