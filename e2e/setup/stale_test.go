package setup_test

import (
	"testing"

	"pawl/internal/testkit/scene"
)

func TestACheckNeverRunsWhatWasBuiltInTheCheckout(t *testing.T) {
	t.Parallel()
	const build = "mkdir -p dist && cp tool.sh dist/tool"
	for name, c := range map[string]struct {
		agent, onPath string
		exit          int
	}{
		"wrong work, on PATH":       {agent: "echo 'exit 1' >> tool.sh", onPath: "repo/dist", exit: 1},
		"right work, on PATH":       {agent: "echo true >> tool.sh", onPath: "repo/dist"},
		"wrong work, behind a link": {agent: "echo 'exit 1' >> tool.sh", onPath: "links", exit: 1},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Config: "ladder: [{}]", Checks: []string{build + " && tool"}, Agent: c.agent,
				Files: map[string]string{".gitignore": "dist/\n", "tool.sh": "#!/bin/sh\n"},
			})
			p.Sh(build + `; mkdir ../links; ln -s "$PWD/dist/tool" ../links/tool`)
			p.Env = append(p.Env, "PATH="+p.Sh(`cd ..; echo "$PWD/`+c.onPath+`:$PATH"`))
			p.Pawl(c.exit, "run")
		})
	}
}

func TestTheRehearsalAdvisesToBuildWhatWasBuiltInTheCheckout(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "checks: {task: [test -f dist/app]}", Files: map[string]string{".gitignore": "dist/\n"},
	})
	p.Write("dist/app", "")
	p.Says(p.Pawl(3, "run"), "have `setup` or the check build that")
}

func TestAnAgentInstalledInAnIgnoredFolderOnPathIsFound(t *testing.T) {
	p := scene.New(t, scene.Scene{
		Config: "agents: {mine: {kind: command, command: [my-agent]}}", Agent: "touch a",
		Files: map[string]string{".gitignore": "bin/\n"},
	})
	p.Sh("mkdir bin; cp agent.sh bin/my-agent")
	p.Env = append(p.Env, "PATH="+p.Sh(`echo "$PWD/bin:$PATH"`))
	p.Pawl(0, "run")
}
