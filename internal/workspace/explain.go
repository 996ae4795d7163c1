package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

const (
	hiddenSourceNote = "\n[pawl: %s is in your checkout. A check must test the commit in its workspace, so it cannot " +
		"read the checkout's source or builds. Make the link, setting or command that leads there relative to the " +
		"project, or make it anew in each workspace with `setup`.]"
	nestedSandboxNote = "\n[pawl: this command starts a sandbox of its own, which cannot be done inside pawl's. " +
		"Turn its own off (`swift build --disable-sandbox`, " +
		"`xcodebuild -IDEPackageSupportDisableManifestSandbox=YES`, `bazel build --spawn_strategy=local`), " +
		"or turn pawl's off with --no-sandbox.]"
)

// nestedSandbox matches what sandbox-exec and bubblewrap say inside another sandbox.
var nestedSandbox = regexp.MustCompile(`(sandbox_apply\w*|bwrap: Failed to make / slave): Operation not permitted`)

// Explain gives a line to append to the output of a command that failed on Host,
// if the output shows the sandbox to be the cause. Otherwise it gives "".
func (w *Workspace) Explain(output string) string {
	if !w.pool.opts.Confine {
		return ""
	}
	if nestedSandbox.MatchString(output) {
		return nestedSandboxNote
	}
	user, err := w.pool.userFiles()
	if err != nil || !w.ForChecks() {
		return ""
	}
	printedPath := regexp.MustCompile(`(?:^|[^\w./-]|://)((?:\.\.|` + user.pathStarts() + `)[^\s'"\x60:;,()\[\]]*)`)
	for _, match := range printedPath.FindAllStringSubmatch(output, -1) {
		path := match[1]
		if !filepath.IsAbs(path) {
			path = filepath.Join(w.Dir, path)
		}
		if _, _, ok := user.sourceName(path); !ok {
			continue
		}
		if _, err := os.Stat(path); err == nil {
			return fmt.Sprintf(hiddenSourceNote, path)
		}
	}
	return ""
}
