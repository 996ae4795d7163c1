package secret

import "strings"

var (
	// shortWord is one word in lower case, which no service issues as a key.
	shortWord = pattern(`^[a-z]{1,10}$`)
	// meantAsSecret finds a sign, in a name or a value, that a person chose the word as a password.
	meantAsSecret = pattern(`(?i)secret|pass|token|api|access|private|auth|master|licen|sign|crypt|admin|jwt`)
)

// isLookupKey reports whether a variable holds the word that something is stored under, as in STORAGE_KEY=uploads.
// Taking that for a secret would keep an everyday word out of every commit.
func isLookupKey(name, value string) bool {
	all := words(name)
	if len(all) == 0 || all[len(all)-1] != "KEY" {
		return false
	}
	return shortWord().MatchString(value) && !meantAsSecret().MatchString(strings.Join(all, "_")+"="+value)
}
