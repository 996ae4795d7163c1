package setup_test

import (
	"testing"

	"pawl/internal/testkit/scene"
)

func TestASetupThatLeavesALogAndALockFileRunsOnceInEachWorkspace(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: `setup: 'echo $PAWL_SLOT >> "$OUT/slots"; mkdir -p vendor; touch vendor/x install.log deps.lock'`,
		Agent:  "touch a",
	})
	p.Pawl(0, "run")
	p.Says(p.Told("slots"), "^1$")
	p.Equal("the slots that were set up again", p.Sh(`sort "$OUT/slots" | uniq -d`), "")
}
