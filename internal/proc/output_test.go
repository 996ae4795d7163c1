package proc

import (
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"pawl/internal/testkit/must"
)

// inPieces runs a check once for each size of write.
func inPieces(t *testing.T, text string, check func(feed func(io.Writer))) {
	for size := 1; size <= len(text); size++ {
		check(func(w io.Writer) {
			for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
				n, err := io.WriteString(w, rest[:min(size, len(rest))])
				must.Succeed(t, err)
				equal(t, n, min(size, len(rest)))
			}
		})
	}
}

func TestTail(t *testing.T) {
	for text, want := range map[string]string{
		"aé345":                      "aé345",
		"12345678":                   "12345678",
		"abcdefghijklmnopqrstuvwxyz": "ab\n[... 18 bytes cut ...]\nuvwxyz",
		"aé-----é12345":              "a?\n[... 7 bytes cut ...]\n?12345",
	} {
		inPieces(t, text, func(feed func(io.Writer)) {
			tail := NewTail(8)
			feed(tail)
			equal(t, tail.String(), want)
			equal(t, utf8.ValidString(tail.String()), true)
		})
	}
}

func TestLines(t *testing.T) {
	inPieces(t, "one\n\n1234\r\nfar too long\n12345\nlast", func(feed func(io.Writer)) {
		var got []string
		w := NewLines(4, func(line []byte) { got = append(got, string(line)) }, func() { got = append(got, "!") })
		feed(w)
		must.Succeed(t, w.Close())
		must.Succeed(t, w.Close())
		equal(t, strings.Join(got, "|"), "one||1234|!|!|last")
	})
}

func TestCapped(t *testing.T) {
	for text, want := range map[string]string{"1234": "1234", "123456789": "1234\n[output past 4 bytes was discarded]\n"} {
		inPieces(t, text, func(feed func(io.Writer)) {
			var out strings.Builder
			feed(Capped(&out, 4))
			equal(t, out.String(), want)
		})
	}
}
