package setup_test

import (
	"maps"
	"os"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

// nodeProject gives a package in folder that depends on the local package `one`.
func nodeProject(folder string) map[string]string {
	return map[string]string{
		".gitignore":                "node_modules\n",
		folder + "package.json":     `{"name": "app", "dependencies": {"one": "file:one"}}`,
		folder + "one/package.json": `{"name": "one", "version": "1.0.0"}`,
		folder + "one/index.js":     "module.exports = 1\n",
	}
}

const nodeLock = `{"name": "app", "lockfileVersion": 3, "packages": {
	"": {"name": "app", "dependencies": {"one": "file:one"}},
	"node_modules/one": {"resolved": "one", "link": true}, "one": {"version": "1.0.0"}}}`

func newNodeScene(t *testing.T, s scene.Scene) *scene.Project {
	t.Helper()
	tools.Require(t, "npm")
	p := scene.New(t, s)
	p.Env = append(p.Env, "npm_config_offline=true", "npm_config_audit=false", "npm_config_update_notifier=false")
	return p
}

func TestALockFileInASubFolderGetsItsSetupAndAnExamplesDoesNot(t *testing.T) {
	files := nodeProject("web/")
	maps.Copy(files, nodeProject("examples/basic/"))
	files["web/package-lock.json"], files["examples/basic/package-lock.json"] = nodeLock, nodeLock
	p := newNodeScene(t, scene.Scene{
		Files: files, Agent: "touch a",
		Checks: []string{`test ! -e examples/basic/node_modules && cd web && node -e 'require("one")'`},
	})
	p.Says(p.Pawl(0, "run"), `with: \(cd ./web && npm ci\)`)
	p.Calls("builder a/1 1")
}

func TestAPackageWithoutALockFileIsInstalledAndGetsNone(t *testing.T) {
	p := newNodeScene(t, scene.Scene{
		Files: nodeProject(""), Agent: "touch a", Checks: []string{`node -e 'require("one")'`},
	})
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
	p.Equal("what changed", p.Git("diff", "--name-only", "main", scene.Branch, "--", ":!specs"), "a")
}

func TestWithoutALockFileTheUsersOwnVersionsAreUsed(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Files:  map[string]string{".gitignore": "node_modules\n", "package.json": `{"dependencies": {"private": "*"}}`},
		Checks: []string{"grep mine node_modules/private/index.js"}, Agent: "touch a",
	})
	p.Write("node_modules/private/index.js", "// mine\n")
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
}

func TestAChangedManifestRenewsTheSetup(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "setup: mkdir -p node_modules && cp package.json node_modules/installed",
		Files:  map[string]string{".gitignore": "node_modules\n", "package.json": "{}"},
		Checks: []string{"grep new node_modules/installed"}, Agent: `echo '{"new": 1}' > package.json`,
	})
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
}

func TestToolsThatTrustByPathTrustTheWorkspace(t *testing.T) {
	t.Parallel()
	for tool, c := range map[string]struct{ file, content, check string }{
		"direnv": {".envrc", "export COLOUR=red\n", "direnv exec . printenv COLOUR"},
		"mise":   {"mise.toml", "[env]\nCOLOUR = 'red'\n", "mise exec -- printenv COLOUR"},
	} {
		t.Run(tool, func(t *testing.T) {
			tools.Require(t, tool)
			p := scene.New(t, scene.Scene{
				Files: map[string]string{c.file: c.content}, Checks: []string{c.check}, Agent: "touch a",
			})
			p.Env = append(p.Env, "MISE_OFFLINE=1")
			p.Pawl(0, "run")
			p.Calls("builder a/1 1")
		})
	}
}

func TestHooksReachTheWorkspacesFilesFromTheirOwnPlace(t *testing.T) {
	t.Parallel()
	// It rejects the commit unless it finds the builder's file beside its own folder.
	const hook = "#!/bin/sh\ntest -f \"$(dirname \"$(realpath \"$0\")\")/../a\" && touch \"$OUT/hooked\"\n"
	for name, install := range map[string]string{
		"a hook manager": `mkdir .husky/_; echo '*' > .husky/_/.gitignore; git config core.hooksPath .husky/_
			echo 'sh -e "$(dirname "$(dirname "$0")")/$(basename "$0")"' > .husky/_/h
			printf '#!/bin/sh\n. "$(dirname "$0")/h"\n' > .husky/_/pre-commit; chmod +x .husky/_/pre-commit`,
		"a link": "mkdir -p .git/hooks; ln -s ../../.husky/pre-commit .git/hooks/pre-commit",
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Files: map[string]string{".husky/pre-commit": hook},
				Agent: "touch a; echo '#!/bin/sh' > .husky/pre-commit",
			})
			p.Sh(install)
			p.Pawl(0, "run")
			p.Calls("builder a/1 1")
			_, err := os.Stat(p.Out + "/hooked")
			p.Must(err)
			p.Equal("the builder's edit of the hook", p.Landed(".husky/pre-commit"), "#!/bin/sh")
			p.Omits(p.Git("ls-tree", "-r", "--name-only", scene.Branch), ".husky/_")
		})
	}
}
