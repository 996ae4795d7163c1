package source

import "testing"

func TestUnmarkedKeepsOnlyWhatATaskSays(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"- [ ] paint it\n  red\n", "- [X] paint\r\n  it red", true},
		{"> paint it\n> red", "> paint\n> it red", true},
		{"### 1 Paint", "### 1 Paint" + " (done: leave it)", true},
		{"### 1 Paint", "### 1 Paint" + " (cancelled: leave it)", false},
		{"keep n > 5", "keep n 5", false},
		{"paint it red", "paint it Red", false},
	} {
		if same := Unmarked(c.before) == Unmarked(c.after); same != c.same {
			t.Errorf("%q and %q are the same text: %v, want %v", c.before, c.after, same, c.same)
		}
	}
}
