package workspace

import (
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pawl/internal/python"
	"pawl/internal/testkit/must"
)

// treeOf makes files of words such as "go.mod" and "package.json={}".
func treeOf(words string) (fsys fstest.MapFS, manifests []string) {
	fsys = fstest.MapFS{}
	for word := range strings.FieldsSeq(words) {
		name, content, _ := strings.Cut(word, "=")
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
		if isManifest(path.Base(name)) {
			manifests = append(manifests, name)
		}
	}
	return fsys, manifests
}

func TestWhatIsInstalledWhere(t *testing.T) {
	const dependent = `package.json={"dependencies":{"a":"1"}}`
	for _, c := range []struct {
		tree, checkout string
		// want holds the start of each command. A question mark stands before one that may fail.
		want []string
	}{
		{"web/yarn.lock", "", []string{"?(cd ./web && yarn install"}},
		{"web/yarn.lock", "web/node_modules/a", []string{"(cd ./web && yarn install"}},
		{"test/fixtures/a/yarn.lock examples/b/uv.lock vendor/c/composer.json", "", nil},
		{"docs/package-lock.json", "docs/node_modules/a", []string{"(cd ./docs && npm ci"}},
		{"pnpm-lock.yaml pnpm-workspace.yaml apps/a/" + dependent, "apps/a/node_modules/a", []string{"pnpm install"}},
		{"package.json={}", "", nil},
		{dependent, "", []string{"?npm install --no-package-lock"}},
		{dependent, "node_modules/a " + dependent, nil},
		{dependent, "node_modules/.pnpm/a package.json={}", []string{"?pnpm install --no-lockfile"}},
		{"poetry.lock api/Pipfile.lock", "", []string{"?POETRY_VIRTUALENVS_IN_PROJECT", "?(cd ./api && PIPENV_VENV"}},
		{"py/poetry.lock py/requirements.txt=a", "py/requirements.txt=a", nil},
		{"py/requirements.txt=a,b", "py/requirements.txt=a", []string{"?(cd ./py && { ./.venv/bin/python -m pip"}},
		{"Gemfile Gemfile.lock", "", []string{"?{ bundle check"}},
		{"composer.json composer.lock", "vendor/autoload.php", []string{"composer install"}},
		{"composer.json composer.lock vendor/autoload.php", "vendor/autoload.php", nil},
	} {
		tree, manifests := treeOf(c.tree)
		checkout, _ := treeOf(c.checkout)
		installs, _ := detectInstalls(project{main: ".", tree: tree, checkout: checkout}, manifests, toolchains{venvs: []python.Venv{{Place: "py/.venv"}}})
		matches := func(got install, want string) bool {
			start, optional := strings.CutPrefix(want, "?")
			return got.optional == optional && strings.HasPrefix(got.command, start)
		}
		if !slices.EqualFunc(installs, c.want, matches) {
			t.Errorf("%s, with %q in the checkout: got %v, want %q", c.tree, c.checkout, installs, c.want)
		}
	}
}

func TestOneCommandIsNotOfferedForLockFilesInSubFolders(t *testing.T) {
	tree, _ := treeOf("package-lock.json web/package-lock.json")
	must.Equal(t, DetectSetup(tree), "")
}
