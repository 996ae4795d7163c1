package confine_test

import (
	"path/filepath"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

func TestAHooksRejectionGoesToTheBuilder(t *testing.T) {
	t.Parallel()
	for _, hook := range []string{"pre-commit", "commit-msg"} {
		t.Run(hook, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Files: map[string]string{".gitignore": ".husky/\n"},
				Agent: `if grep -q 'Sign your work'; then echo signed > a; else touch a; fi`,
			})
			p.Write(".husky/"+hook, "#!/bin/sh\ngit diff --cached | grep -q '^+signed' || { echo Sign your work; exit 1; }\n")
			p.Git("config", "core.hooksPath", ".husky")
			p.Says(p.Pawl(0, "run"), "a git hook rejected the commit")
			p.Equal("the work", p.Landed("a"), "signed")
			p.Calls("builder a/1 1", "builder a/1 1")
		})
	}
}

func TestWhatAHookRewritesIsCheckedAndLands(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Checks: []string{`! grep -q BAD a`},
		Agent:  `if first build; then echo bad > a; else echo good > a; fi`,
	})
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\ntr a-z A-Z < a > upper && mv upper a && git add a\n")
	p.Write(".git/hooks/commit-msg", "#!/bin/sh\necho 'Reworded' > $1\n")
	p.Says(p.Pawl(0, "run"), "failed at the gate")
	p.Equal("the work", p.Landed("a"), "GOOD")
	p.Says(p.Git("log", "-1", "--format=%B", scene.Branch), "^Reworded$", "^Pawl-Task: a/1$")
}

func TestCommitsAreSigned(t *testing.T) {
	tools.Require(t, "ssh-keygen")
	p := scene.New(t, scene.Scene{Agent: "touch a && git add a && git commit -qm Unsigned"})
	p.Sh(`ssh-keygen -qt ed25519 -N '' -f ~/key; echo "user@example.com $(cat ~/key.pub)" > ~/signers
		git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey ~/key; git config gpg.ssh.allowedSignersFile ~/signers`)
	p.Pawl(0, "run")
	p.Equal("the signature", p.Git("log", "--format=%G?", "main.."+scene.Branch), "G")
}

// signer signs as gpg would, until $OUT/broken exists.
const signer = `#!/bin/sh
cat > /dev/null
[ -e "$OUT/broken" ] && { echo No card >&2; exit 2; }
printf '\n[GNUPG:] SIG_CREATED \n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\n\nx\n-----END PGP SIGNATURE-----\n'
`

func signing(t *testing.T, program, agent string) *scene.Project {
	t.Helper()
	p := scene.New(t, scene.Scene{Agent: agent, Files: map[string]string{"signer": program}})
	p.Git("config", "commit.gpgsign", "true")
	p.Git("config", "gpg.program", filepath.Join(p.Dir, "signer"))
	return p
}

func TestASignerThatFailsIsFoundFirstAndNothingLandsUnsigned(t *testing.T) {
	p := signing(t, signer, "touch a; tell broken")
	p.Tell("broken")
	p.Says(p.Pawl(2, "run"), "signing failed")
	p.Calls()

	p.Sh(`rm "$OUT/broken"`)
	p.Says(p.Pawl(3, "run"), `\[cannot_commit\]`)
	p.Equal("what landed", p.Git("log", "main.."+scene.Branch), "")
	p.Sh(`rm "$OUT/broken"`)
	p.Pawl(0, "resume")
	p.Says(p.Git("cat-file", "commit", scene.Branch), "^gpgsig ")
	p.Calls("builder a/1 1")
}

func TestASignerThatHangsIsFoundFirst(t *testing.T) {
	p := signing(t, "#!/bin/sh\nexec sleep 300\n", "touch a")
	p.Says(p.Pawl(2, "run"), "signing failed.*timed out")
	p.Calls()
}

// changed gives what the run branch changed outside the plan.
func changed(p *scene.Project) string {
	return p.Git("diff", "--name-only", "HEAD", scene.Branch, "--", ":!specs")
}

func TestASubmodulesFilesArePresentAndUnchanged(t *testing.T) {
	p := scene.New(t, scene.Scene{Checks: []string{"grep -q shared lib/file && test -f a"}, Agent: "cp lib/file a; echo edited >> lib/file"})
	p.Sh(`git init -q ../lib; (cd ../lib; echo shared > file; git add .; git commit -qm Lib)
		git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Submodule`)
	p.Pawl(0, "run")
	p.Equal("what changed", changed(p), "a")
	p.Equal("the user's submodule", p.Sh("cat lib/file; git status -s"), "shared")
}

func TestLFSFilesArePresentAndStayPointers(t *testing.T) {
	tools.Require(t, "git-lfs")
	p := scene.New(t, scene.Scene{
		Checks: []string{"grep -q old old.bin && grep -q new new.bin"},
		Agent:  "echo new > new.bin; git add -A && git commit -qm Mine",
	})
	p.Sh(`git lfs install --local; git lfs track '*.bin'; echo old > old.bin; git add .; git commit -qm Large`)
	p.Pawl(0, "run")
	p.Equal("what changed", changed(p), "new.bin")
	p.Says(p.Landed("new.bin"), "^oid sha256:")
	p.Pawl(0, "merge")
	p.Equal("the merged file", p.Sh("cat new.bin"), "new")
}

func TestAutoCRLFChangesNoOtherFile(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Files:  map[string]string{"text": "one\n", "dos": "one\r\n", ".gitattributes": "*.sh eol=lf\n"},
		Checks: []string{`test $(wc -c < text) = 5 && test -f a`}, Agent: `printf 'new\r\n' > a; touch text dos`,
	})
	p.Git("config", "core.autocrlf", "true")
	p.Pawl(0, "run")
	p.Equal("what changed", changed(p), "a")
	p.Equal("the stored size", p.Git("cat-file", "-s", scene.Branch+":a"), 4)
}

func TestAShallowCloneRunsAndMerges(t *testing.T) {
	p := scene.New(t, scene.Scene{Checks: []string{"git log && test -f a", ""}, Agent: "git log --oneline > $unit && git add . && git commit -qm Mine"})
	p.Commit("Second")
	p.Sh(`git clone -q --depth 1 "file://$PWD" ../shallow`)
	p.Dir = filepath.Join(p.Dir, "..", "shallow")
	p.Pawl(0, "run", "--merge")
	p.Equal("the history", p.Git("rev-list", "--count", "HEAD"), 3)
	p.Pawl(0, "clean")
}
