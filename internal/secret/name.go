package secret

import (
	"os"
	"slices"
	"strings"
)

// These match one word of a name, in capitals.
var (
	// secretAnywhere makes a secret of a name wherever it stands: PGPASSWORD, SECRET_KEY_BASE.
	secretAnywhere = pattern(`(?:PASSWORD|PASSWD|PASSPHRASE|SECRET|TOKEN|CREDENTIALS?)$|` +
		`(?:API|ACCESS|SECRET|PRIVATE|AUTH|MASTER|LICENSE|SIGNING|ENCRYPTION)KEYS?$|^(?:BW|OP)SESSION$`)
	// secretAtEnd does so only as the last word: SMTP_PASS, but not PASS_THROUGH.
	secretAtEnd = pattern(`^(?:(?:APP|SSH)?KEY|(?:DB|PG|SSH|SMTP|STORE|KEY)?PASS|(?:DB)?PWD|` +
		`PW|PAT|AUTH|AUTHORIZATION|CREDS|SECRETS|JWT|SALT|PEPPER|MNEMONIC|UNSEAL)$`)
	// variant tells apart secrets of one kind: DEPLOY_KEY_2, DB_PASS_PROD.
	variant = pattern(`^(?:\d+|V|B|BASE|HEX|PEM|JSON|PROD|PRODUCTION|DEV|STAGING|TEST|LIVE|CI|OLD|NEW|RO|RW)$`)
	// property ends a name that says something about a secret: PASSWORD_STORE_DIR, TOKEN_URL.
	property = pattern(`^(?:FILES?|PATH|DIR|HOME|SOCK|SOCKET|URL|URI|ENDPOINT|HOST|PORT|ID|ARN|NAME|USER|USERNAME|` +
		`EMAIL|TYPE|MODE|METHOD|FORMAT|ENV|VAR|HEADER|PREFIX|COMMAND|CMD|HELPERS?|PROVIDER|BACKEND|STORE|SOURCE|` +
		`REGION|ISSUER|AUDIENCE|SCOPES?|ALGORITHM|VERSION|POLICY|TTL|TIMEOUT|EXPIRY|EXPIRATION|LIFETIME|OPTS|OPTIONS)$`)
)

// harmless matches a whole name, as its words joined by underscores.
var harmless = pattern(`^GIT_CONFIG_KEY_\d+$|(?:^|_)(?:PUBLIC|PUBLISHABLE|SORT|CACHE|FOREIGN|PARTITION)_KEY$`)

var (
	wordPattern = pattern(`[A-Z]?[a-z]+|[A-Z]+|\d+`)
	switchValue = pattern(`(?i)^(?:true|false|yes|no|on|off|0|1)$`)
	numberValue = pattern(`^[\d.]{1,9}[a-z]{0,2}$`)
	pathValue   = pattern(`^(?:~|\.\.?)/|^[\w./@ -]+\.(?:pem|key|crt|p8|p12|pfx|jks|json|ya?ml|txt)$|` +
		`^/[\w.-]+/[a-z_./-]+$`)
)

// words splits a name in any common style: API_KEY, api-key, apiKey.
func words(name string) []string {
	all := wordPattern().FindAllString(name, -1)
	for i := range all {
		all[i] = strings.ToUpper(all[i])
	}
	return all
}

// IsVariable reports whether a variable is named like a secret, and holds
// neither a setting nor the path of a file. Such a variable is withheld.
func IsVariable(name, value string) bool {
	all := words(name)
	if name == "PWD" || harmless().MatchString(strings.Join(all, "_")) {
		return false
	}
	for len(all) > 0 && variant().MatchString(all[len(all)-1]) {
		all = all[:len(all)-1]
	}
	switch {
	case len(all) == 0, switchValue().MatchString(value):
		return false
	case HasPlainName(name), endsLikeSecret(all):
		return !isPath(value)
	}
	return mentionsSecret(all) && !numberValue().MatchString(value) && !isPath(value)
}

// HasPlainName reports whether a name leaves no doubt: it ends in _TOKEN, _KEY, _SECRET or _PASSWORD.
func HasPlainName(name string) bool {
	return slices.ContainsFunc([]string{"_TOKEN", "_KEY", "_SECRET", "_PASSWORD"}, func(ending string) bool {
		return strings.HasSuffix(strings.ToUpper(name), ending)
	})
}

func endsLikeSecret(words []string) bool {
	last := words[len(words)-1]
	return secretAnywhere().MatchString(last) || secretAtEnd().MatchString(last)
}

func mentionsSecret(words []string) bool {
	if property().MatchString(words[len(words)-1]) {
		return false
	}
	previous := ""
	for _, word := range words {
		if secretAnywhere().MatchString(previous + word) {
			return true
		}
		previous = word
	}
	return false
}

// isPath does not go by a leading slash alone, since base64 may start with one.
func isPath(value string) bool {
	if pathValue().MatchString(value) {
		return true
	}
	if !strings.HasPrefix(value, "/") {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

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
