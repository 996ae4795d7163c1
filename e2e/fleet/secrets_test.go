package fleet_test

import (
	"strings"
	"testing"
)

func TestAWorkerPushesNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "workers-made-up-value"
	// The second attempt leaves the placeholder, and the third mends the work.
	p := newProject(t, sharedServer(t).address(), oneTask(), `
		mkdir -p out; cat > "$OUT/prompt-$PAWL_ATTEMPT"
		case $PAWL_ATTEMPT in
		1) echo "key = $MY_TOKEN" > out/settings; touch "out/$MY_TOKEN" ;;
		2) cat out/settings > "$OUT/seen" ;;
		3) rm -r out ;;
		esac`, "env: {pass: [MY_TOKEN]}")
	m := p.newMachine("ant")
	m.Env = append(m.Env, "MY_TOKEN="+secret)
	m.serve()
	p.Pawl(0, "run")
	if strings.Contains(p.Git("--git-dir", p.remote, "cat-file", "--batch-all-objects", "--batch"), secret) {
		t.Fatal("the remote holds the secret")
	}
	p.expectLanded(1)
	p.expectNoted("seen", "key = PAWL_REMOVED_A_SECRET_HERE")
	expectText(t, strings.Join(p.noted("prompt-2"), "\n"), "out/settings holds the value of MY_TOKEN")
	expectText(t, strings.Join(p.noted("prompt-3"), "\n"), "out/settings still holds PAWL_REMOVED_A_SECRET_HERE")
}
