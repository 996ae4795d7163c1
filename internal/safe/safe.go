// Package safe keeps text from plans and agents as text: in terminals, commit
// messages and the commands that pawl suggests.
package safe

import (
	"strings"
	"unicode"
)

// Block replaces whatever a terminal would act on, and keeps lines and tabs.
func Block(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is Block for text that must stay on one line.
func Line(text string) string {
	text = Block(text)
	if !strings.ContainsAny(text, "\n\t") {
		return strings.TrimSpace(text)
	}
	return strings.Join(strings.Fields(text), " ")
}

// Word quotes text as one word of a shell command.
func Word[S ~string](text S) string {
	word := Line(string(text))
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:@+,=", r)
	}
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
