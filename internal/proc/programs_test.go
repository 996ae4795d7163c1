package proc

import (
	"strings"
	"testing"
)

func TestPrograms(t *testing.T) {
	for text, want := range map[string]string{
		"ruff check . && CI=1 pytest -q":          "ruff pytest",
		"go vet ./...\ngolangci-lint run":         "go golangci-lint",
		"./made.sh && jq . out":                   "jq",
		". .venv/bin/activate && pytest":          "",
		"pip install ruff && ruff check":          "pip",
		"PATH=bin:$PATH tool":                     "",
		"export PATH=bin\ntool":                   "",
		"command -v bats >/dev/null || echo skip": "",
		"optional; test -f a":                     "",
		"! tool":                                  "",
	} {
		if got := strings.Join(Programs(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
