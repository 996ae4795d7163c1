// Package setup_test shows that what works in the user's checkout works in a workspace, or is found out in time.
package setup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/testkit/scene"
	"pawl/internal/testkit/tools"
)

func TestMain(m *testing.M) { scene.Main(m) }

// findSite sets $site to the folder of installed packages of the interpreter $python.
const findSite = `site=$($python -c 'import sysconfig; print(sysconfig.get_path("purelib"))'); `

const (
	venvInside  = `python3 -m venv --without-pip .venv; python=$PWD/.venv/bin/python; ` + findSite
	venvOutside = `python3 -m venv --without-pip ~/env; python=~/env/bin/python; ` + findSite
	userSite    = `site=$(python3 -c 'import site; print(site.getusersitepackages())'); mkdir -p $site; `

	pathFile = `echo $PWD/src > $site/calc.pth; `
	// finder is an import hook of the form that setuptools writes.
	finder = `echo 'import __editable___calc_finder' > $site/__editable__.calc.pth
cat > $site/__editable___calc_finder.py <<END
import sys, importlib.util
MAPPING = {'calc': '$PWD/src/calc'}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
sys.meta_path.append(Finder)
END
`
	// script is a console script, which needs a package that only the environment has.
	script = `echo 'TWO = 2' > $site/dependency.py
printf '#!%s\nimport calc, dependency\nassert calc.ANSWER == dependency.TWO\n' $python > ${python%/*}/calc-test
chmod +x ${python%/*}/calc-test; `

	assertion = ` -c 'import calc; assert calc.ANSWER == 2'`
)

// activate does to the environment what a virtual environment's script does.
func activate(p *scene.Project, venv string) {
	p.Env = append(p.Env, "VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:"+os.Getenv("PATH"))
}

// The builder first breaks the package, which the checkout's copy would hide, and then gets it right.
func TestChecksAndAgentsRunTheWorkspacesPythonCode(t *testing.T) {
	tools.Require(t, "python3")
	t.Parallel()
	for name, c := range map[string]struct{ install, active, check string }{
		"an active venv in the checkout": {venvInside + pathFile, "repo/.venv", "python" + assertion},
		"a venv that is not active":      {venvInside + pathFile, "", "python3" + assertion},
		"a script by its path":           {venvInside + finder + script, "", ".venv/bin/calc-test"},
		"a check that activates":         {venvInside + pathFile + script, "", ". .venv/bin/activate && calc-test"},
		"an active venv elsewhere":       {venvOutside + finder + script, "home/env", "PYTHONPATH=. calc-test"},
		"a venv named by its path":       {venvOutside + pathFile + script, "", "~/env/bin/calc-test"},
		"the user's site":                {userSite + finder, "", "python3" + assertion},
	} {
		t.Run(name, func(t *testing.T) {
			p := scene.New(t, scene.Scene{
				Checks: []string{c.check},
				Files:  map[string]string{"src/calc/__init__.py": "ANSWER = 2\n", ".gitignore": "__pycache__\n"},
				Agent: `if first build; then echo 'ANSWER = (' ; else echo 'ANSWER = 1 + 1'; fi > src/calc/__init__.py
					if (` + c.check + `) >&2; then echo passes; else echo fails; fi >> "$OUT/seen"`,
			})
			p.Sh(c.install)
			if c.active != "" {
				activate(p, filepath.Join(filepath.Dir(p.Dir), c.active))
			}
			p.Pawl(0, "run")
			p.Equal("what landed", p.Landed("src/calc/__init__.py"), "ANSWER = 1 + 1")
			p.Equal("what the builder saw", strings.Fields(p.Told("seen")), []string{"fails", "passes"})
			changed := p.Git("diff", "--name-only", "main", scene.Branch, "--", ":!specs")
			p.Equal("what changed", changed, "src/calc/__init__.py")
		})
	}
}

func TestWhatABuilderInstallsStaysInItsWorkspace(t *testing.T) {
	tools.Require(t, "python3")
	p := scene.New(t, scene.Scene{
		Config: "sandbox: {enabled: false}", Checks: []string{"test -f a && ! python -c 'import extra'"},
		Agent: `python=python; ` + findSite + `touch $site/extra.py && python -c 'import extra' && touch a`,
	})
	p.Sh(venvInside)
	activate(p, filepath.Join(p.Dir, ".venv"))
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
	p.Equal("the user's environment", p.Sh("find .venv -name extra.py"), "")
	p.Omits(p.Git("ls-tree", "-r", "--name-only", scene.Branch), ".venv")
}

func TestAHookUsesTheVenvOfTheCheckout(t *testing.T) {
	tools.Require(t, "python3")
	p := scene.New(t, scene.Scene{
		Files: map[string]string{"src/calc/__init__.py": "ANSWER = 2\n", ".gitignore": ".venv\n__pycache__\n"},
		Agent: "touch a",
	})
	p.Sh(venvInside + pathFile + script)
	p.Write(".git/hooks/pre-commit", "#!/bin/sh\n.venv/bin/calc-test\n")
	p.Pawl(0, "run")
	p.Calls("builder a/1 1")
}
