// Package secret is the one definition of what is secret: which variables are
// withheld, and which values in variables and files must not be shown or committed.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Secret is one line of text that must stay private.
type Secret struct {
	// Name says where it came from, such as "NPM_TOKEN" or "API_KEY in .env". It may be shown.
	Name  string
	Value string
}

// minLength is the length of the shortest secret. Masking less would shred ordinary text.
const minLength = 6

// InEnvironment gives the secrets in a list of NAME=value pairs.
func InEnvironment(environ []string) []Secret {
	var secrets []Secret
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		secrets = append(secrets, InVariable(name, value)...)
	}
	return secrets
}

// InVariable gives the secrets in a variable: its value if it is named like a
// secret, and any credentials inside the value.
func InVariable(name, value string) []Secret {
	if strings.HasPrefix(value, "{") {
		if secrets := inDocument([]byte(value)); len(secrets) > 0 {
			return from(name, secrets)
		}
	}
	values := embedded(value)
	if IsVariable(name, value) && !isLookupKey(name, value) || isWebhook(name, value) {
		values = append(values, value)
	}
	return named(name, values)
}

// named makes secrets of the values that are worth hiding. A value of several
// lines gives one for each, so that it is also known when indented or in a diff.
func named(name string, values []string) []Secret {
	var secrets []Secret
	for _, value := range values {
		for line := range strings.Lines(value) {
			line = strings.TrimSpace(line)
			if !isTrivial(line) {
				secrets = append(secrets, Secret{Name: name, Value: line})
			}
		}
	}
	return secrets
}

// from adds to the secrets' names the file or variable that they were found in.
func from(source string, secrets []Secret) []Secret {
	for i := range secrets {
		secrets[i].Name += " in " + source
	}
	return secrets
}

// commonValues are defaults and everyday words, which protect nothing.
var commonValues = strings.Fields(`
	enabled disabled default undefined required optional password passwd secret example testing sample
	development production staging localhost postgres postgresql mariadb mongodb rabbitmq minioadmin elastic
	docker database bearer oauth2 123456 12345678`)

var placeholder = pattern(`(?i)^(?:your[-_ ].*|(?:change|replace)[-_ ]?(?:me|it|this)|placeholder|x+|\*+|0+|` +
	`<.*>|\$\{.*\}|\$\(.*\)|\{\{.*\}\}|(?-i:\$[A-Z_]+)|-----(?:BEGIN|END) [A-Z ]+-----)$`)

func isTrivial(value string) bool {
	return len(value) < minLength || slices.Contains(commonValues, strings.ToLower(value)) ||
		placeholder().MatchString(value)
}

// pattern compiles an expression when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
