// Package release_test holds the checks made before a release: installing what
// was built (-dist), one task with a real model (-agent), and shell completion.
package release_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"pawl/internal/testkit/harness"
	"pawl/internal/testkit/tools"
)

var distFlag = flag.String("dist", "", "install the release in this `folder`, from the repository's root")

type manifest struct {
	Version, Commit string
	Files           []struct{ Name, OS, Arch, SHA256 string }
	dir             string
}

func built(t *testing.T) (m manifest) {
	t.Helper()
	if m.dir = *distFlag; m.dir == "" {
		t.Skip("needs -dist=FOLDER, as .ci/release leaves it")
	} else if !filepath.IsAbs(m.dir) {
		m.dir = filepath.Join(harness.Root(), m.dir)
	}
	t.Parallel()
	if err := json.Unmarshal(read(t, m.dir, "manifest.json"), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

// native gives the file for this machine that has the suffix.
func (m manifest) native(suffix string) string {
	return filepath.Join(m.dir, fmt.Sprintf("pawl_%s_%s_%s%s", m.Version, runtime.GOOS, runtime.GOARCH, suffix))
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// run requires a program to succeed, and gives what it printed. A nil env is the test's own.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// try runs the demo as a new user would: outside any repository, with an empty home folder.
func try(t *testing.T, program, version string) {
	t.Helper()
	home := t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + t.TempDir()}
	expect(t, run(t, home, env, program, "version"), version)
	expect(t, run(t, home, env, program, "demo"), "Complete: 8 of 8 tasks")
}

func TestManifestAndChecksumsDescribeEveryFile(t *testing.T) {
	m := built(t)
	var targets []string
	for _, file := range m.Files {
		targets = append(targets, file.OS+"/"+file.Arch+filepath.Ext(file.Name))
		if sum := fmt.Sprintf("%x", sha256.Sum256(read(t, m.dir, file.Name))); sum != file.SHA256 {
			t.Errorf("%s has the sum %s, and the manifest says %s", file.Name, sum, file.SHA256)
		}
		expect(t, string(read(t, m.dir, "checksums.txt")), file.SHA256+"  "+file.Name)
	}
	expect(t, strings.Join(targets, " "),
		"darwin/amd64.gz", "darwin/arm64.gz", "linux/amd64.gz", "linux/arm64.gz", "linux/amd64.deb", "linux/arm64.deb")
}

func TestTheArchiveInstalls(t *testing.T) {
	m, dir := built(t), t.TempDir()
	expect(t, run(t, dir, nil, "tar", "-xvzf", m.native(".tar.gz")),
		"LICENSE", "docs/plans.md", "man/pawl.1.gz", "completions/pawl.bash", "completions/_pawl", "completions/pawl.fish")
	try(t, filepath.Join(dir, "pawl"), m.Version)
	expect(t, run(t, dir, nil, filepath.Join(dir, "pawl-fleet"), "version"), m.Version)
}

func TestTheDebianPackageInstalls(t *testing.T) {
	m, root := built(t), t.TempDir()
	dpkg := tools.Require(t, "dpkg")
	if err := os.MkdirAll(filepath.Join(root, "var/lib/dpkg"), 0o755); err != nil {
		t.Fatal(err)
	}
	// The scratch root has no git of its own to satisfy the dependency.
	run(t, root, nil, dpkg, "--root="+root, "--log="+filepath.Join(root, "log"), "--force-not-root,bad-path,depends", "--install", m.native(".deb"))
	expect(t, run(t, root, nil, dpkg, "--root="+root, "--listfiles", "pawl"), "/usr/bin/pawl-fleet", "/usr/share/man/man1/pawl-run.1.gz")
	try(t, filepath.Join(root, "usr/bin/pawl"), m.Version)
	expect(t, run(t, root, nil, "bash", "-c", ". usr/share/bash-completion/completions/pawl && complete -p pawl"), "__start_pawl")
}

func TestGoInstallsFromAClone(t *testing.T) {
	m, clone, bin := built(t), t.TempDir(), t.TempDir()
	run(t, clone, nil, "git", "clone", "--quiet", "--no-checkout", "file://"+harness.Root(), ".")
	run(t, clone, nil, "git", "checkout", "--quiet", m.Commit)
	run(t, clone, append(os.Environ(), "GOBIN="+bin), "go", "install", "./cmd/pawl")
	try(t, filepath.Join(bin, "pawl"), "pawl ")
}
