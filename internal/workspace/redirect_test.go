package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pawl/internal/sandbox"
	"pawl/internal/testkit/must"
)

func TestRedirect(t *testing.T) {
	t.Parallel()
	top := sandbox.Resolve(t.TempDir())
	root := filepath.Join(top, "my (repo)")
	must.Succeed(t, os.MkdirAll(filepath.Join(root, "src/a b"), 0o700))
	must.Succeed(t, os.Mkdir(filepath.Join(root, "deps"), 0o700))
	must.Succeed(t, os.WriteFile(filepath.Join(root, "key.json"), nil, 0o600))
	must.Succeed(t, os.Symlink(root, filepath.Join(top, "link")))
	must.Succeed(t, os.Symlink("../src", filepath.Join(root, "deps/link")))
	user := &userFiles{roots: []string{root}, tops: map[string]fileKind{
		root: source, root + "/deps": local, root + "/key.json": untracked, root + "/new": untracked,
	}}
	expand := strings.NewReplacer("ROOT", root, "TOP", top).Replace
	for variable, want := range map[string]string{
		"A=ROOT":                             "A=/w",
		"A=ROOT/src/a b":                     "A=/w/src/a b",
		"A=/usr/bin:ROOT/bin::ROOT/deps/bin": "A=/usr/bin:/w/bin::ROOT/deps/bin",
		"A=TOP/link/src/:ROOT/deps/link":     "A=/w/src/:/w/src",
		"A=-IROOT/src -o x --load=ROOT/x.js": "A=-I/w/src -o x --load=/w/x.js",
		"A=ROOT/?.lua;ROOT/src/?.lua;;":      "A=/w/?.lua;/w/src/?.lua;;",
		"A=file://ROOT/src":                  "A=file:///w/src",
		"A=ROOT/new":                         "A=/w/new",
		"A=ROOT/key.json":                    "",
		"A=ROOT-other/src:/otherROOT:src/x":  "",
		"A=http:/ROOT":                       "",
		"CODEX_HOME=ROOT/.codex":             "",
		"HOME=ROOT":                          "",
	} {
		if want == "" {
			want = variable
		}
		must.Equal(t, user.redirect([]string{expand(variable)}, "/w")[0], expand(want))
	}
}
