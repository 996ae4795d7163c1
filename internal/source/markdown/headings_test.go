package markdown

import "testing"

func TestTitleIsTheFirstLevelOneHeadingAsSaved(t *testing.T) {
	for content, want := range map[string]string{
		"## Two\n# One\n# Later\n":       "One",
		"\ufeff# C# #\r\n":               "C#",
		"# a\u00a0b\n":                   "a\u00a0b",
		"```sh\n# comment\n```\n# One\n": "One",
		"Underlined\n===\n":              "fallback",
		"#\n    # code\n#word\n":         "fallback",
	} {
		if got := Title(content, "fallback"); got != want {
			t.Errorf("%q has the title %q, want %q", content, got, want)
		}
	}
}
