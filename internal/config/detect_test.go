package config

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestTestsForPythonsOwnRunnerAreRunWithoutPytest(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	own, plain := &fstest.MapFile{Data: []byte("import unittest\n")}, &fstest.MapFile{}
	asksForPytest := &fstest.MapFile{Data: []byte("pytest\n")}
	for _, c := range []struct {
		files fstest.MapFS
		want  string
	}{
		{fstest.MapFS{"test_a.py": own}, "python3 -m unittest"},
		{fstest.MapFS{"tests/test_a.py": own, "tests/__init__.py": plain}, "python3 -m unittest"},
		{fstest.MapFS{"test/test_a.py": own}, "python3 -m unittest discover -s test"},
		{fstest.MapFS{"test_a.py": own, "test_b.py": plain}, "python3 -m pytest"},
		{fstest.MapFS{"test_a.py": own, "requirements-dev.txt": asksForPytest}, "python3 -m pytest"},
	} {
		if got := DetectChecks(c.files); !slices.Equal(got, []string{c.want}) {
			t.Errorf("the checks of %v are %q, want %q", c.files, got, c.want)
		}
	}
}
