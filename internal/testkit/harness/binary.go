// Package harness runs the real pawl binary in tests, with real git, cut off
// from the environment of whoever runs them.
package harness

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root is the top of pawl's source tree.
func Root() string { return root }

// root is found before any test can leave its package's folder.
var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Binary builds ./cmd/pawl and gives its path. PAWL_TEST_BINARY names one to
// use instead, such as a build with the race detector.
func Binary(t testing.TB) string {
	t.Helper()
	skipIfShort(t)
	if path := os.Getenv("PAWL_TEST_BINARY"); path != "" {
		return path
	}
	return Build(t, "./cmd/pawl")
}

var built sync.Map

// Build builds one of the module's commands, once for all test packages, and gives its path.
func Build(t testing.TB, pkg string, flags ...string) string {
	t.Helper()
	skipIfShort(t)
	key := fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(nil, Root(), flags)))
	once, _ := built.LoadOrStore(key+pkg, sync.OnceValues(func() (string, error) { return build(key, pkg, flags) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func skipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the tests that run a built program")
	}
}

func build(key, pkg string, flags []string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "pawl-test", key)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	path := filepath.Join(dir, filepath.Base(pkg))
	fresh := path + ".fresh"
	cmd := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-o", fresh}, flags...), pkg)...)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", pkg, err, out)
	}
	return path, errors.Join(replaceIfChanged(path, fresh), noteSources())
}

// replaceIfChanged leaves a program alone that other tests may be running. go build touches its output even if that is
// up to date, and pawl takes a change of its own file's time for an upgrade.
func replaceIfChanged(path, fresh string) error {
	want, err := os.ReadFile(fresh)
	if err != nil {
		return err
	}
	if have, err := os.ReadFile(path); err == nil && bytes.Equal(have, want) {
		return nil
	}
	return os.Rename(fresh, path)
}

// noteSources looks at each source file, which makes go test's cache depend on it.
func noteSources() error {
	for _, top := range []string{"cmd", "internal"} {
		if err := filepath.WalkDir(filepath.Join(Root(), top), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && !strings.HasSuffix(path, "_test.go") {
				_, err = os.Stat(path)
			}
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
