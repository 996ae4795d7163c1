package redact

import (
	"strings"
	"sync"
	"testing"
)

func TestMasksHoweverTheTextIsSplit(t *testing.T) {
	r := New([]string{"sk-12345", "sk-12345678", "345-tail", "ababab", "pa\"ss<\nword", "1", "true", "Disabled", ""})
	for text, want := range map[string]string{
		"1 true Disabled sk-1234":    "1 true Disabled sk-1234",
		"a sk-12345 b sk-12345678 c": "a [redacted] b [redacted] c",
		"sk-sk-12345sk-123456":       "sk-[redacted][redacted]6",
		"sk-12345-tail abababab!":    "[redacted] [redacted]!",
		"pa\"ss<\nword":              "[redacted]",
		`"pa\"ss<\nword"`:            `"[redacted]"`,
		`"pa\"ss\u003c\nword"`:       `"[redacted]"`,
		`"\"pa\\\"ss<\\nword\""`:     `"\"[redacted]\""`,
	} {
		if got := r.String(text); got != want {
			t.Errorf("String(%q) = %q, want %q", text, got, want)
		}
		for size := 1; size <= len(text); size++ {
			var out strings.Builder
			w := r.Writer(&out)
			for at := 0; at < len(text); at += size {
				_, _ = w.Write([]byte(text[at:min(at+size, len(text))]))
			}
			if err := w.Close(); err != nil || out.String() != want {
				t.Errorf("%q in pieces of %d: %q, %v", text, size, out.String(), err)
			}
		}
	}
}

func TestHoldsBackOnlyThePossibleStartOfASecret(t *testing.T) {
	for r, want := range map[*Redactor]string{New([]string{"sk-12345"}): "say ", New(nil): "say sk-1", nil: "say sk-1"} {
		var out strings.Builder
		if _, err := r.Writer(&out).Write([]byte("say sk-1")); err != nil || out.String() != want {
			t.Errorf("got %q, %v; want %q", out.String(), err, want)
		}
	}
}

func TestConcurrentWrites(t *testing.T) {
	var out strings.Builder
	w := New([]string{"sk-12345"}).Writer(&out)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { _, _ = w.Write([]byte("sk-12345\n")) })
	}
	all.Wait()
	if out.String() != strings.Repeat("[redacted]\n", 8) {
		t.Errorf("got %q", out.String())
	}
}
