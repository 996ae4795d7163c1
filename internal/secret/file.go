package secret

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"go.yaml.in/yaml/v3"
)

var (
	envFile      = pattern(`^\.env(?:rc)?(?:[._-].*)?$|\.env$|^\.(?:dev\.vars|flaskenv|npmrc)$`)
	templateFile = pattern(`[._-](?:example|sample|template|dist)\b`)
	keyFile      = pattern(`(?i)secret|credential|passw|token|account|^id_|\.(?:pem|key|tfvars)$|^\.(?:netrc|pypirc)$`)

	// assignment matches a line of a .env, .npmrc, INI, TOML or properties file.
	assignment = pattern(`(?m)^[ \t]*(?:export +)?([^\s=#;]+)[ \t]*=[ \t]*` +
		`("[^"\n]*"|'[^'\n]*'|.*?)(?:[ \t]+#.*)?[ \t\r]*$`)
	// login matches a password in XML, such as Maven's settings, or in a .netrc.
	login = pattern(`(?m)<(?:password|passphrase|token|secret)>([^<]+)</|` +
		`(?:^[ \t]*|\blogin +\S+ +)password +([^\s=]\S*)`)
	// publicName matches the name of a value that looks random but only identifies something.
	publicName = pattern(`(?:^|_)(?:PUBLIC|PUBLISHABLE)_|(?:^|_)(?:ID|SHA|HASH|COMMIT|DIGEST|HOST|BUCKET|IMAGE|NAME)$`)
)

// IsEnvFile reports whether a file is a .env or its kin, and not a template for one.
func IsEnvFile(name string) bool {
	base := path.Base(name)
	return envFile().MatchString(base) && !templateFile().MatchString(base)
}

// MayHoldSecrets reports whether a file's path suggests credentials.
func MayHoldSecrets(name string) bool {
	return IsEnvFile(name) || slices.ContainsFunc(strings.Split(name, "/"), keyFile().MatchString)
}

// InFile gives the secrets in a file of settings or credentials. A file that
// does not parse still gives those that its single lines show.
func InFile(name string, content []byte) []Secret {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	text := string(content)
	secrets := named("a private key", privateKeys(text))
	secrets = append(secrets, inLines(text)...)
	switch extension := path.Ext(name); {
	case extension == ".json", extension == ".yaml", extension == ".yml":
		secrets = append(secrets, inDocument(content)...)
	case IsEnvFile(name):
		secrets = append(secrets, inDotenv(content)...)
	case isBareSecret(name, strings.TrimSpace(text)):
		secrets = append(secrets, named("the value", []string{text})...)
	}
	return from(name, secrets)
}

// isBareSecret reports whether a file holds one secret and nothing else, like Rails's master.key.
func isBareSecret(name, text string) bool {
	if strings.ContainsAny(text, " \n") || strings.Contains(strings.TrimRight(text, "="), "=") {
		return false
	}
	return looksRandom(text) || MayHoldSecrets(name)
}

// inLines gives values as they are written, which is how printing the file shows them.
func inLines(text string) []Secret {
	text = privateKey().ReplaceAllString(text, "")
	secrets := named("a password", logins(text))
	for _, match := range assignment().FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, inSetting(match[1], strings.Trim(match[2], `"'`))...)
	}
	for _, match := range login().FindAllStringSubmatch(text, -1) {
		secrets = append(secrets, named("a password", match[1:])...)
	}
	return secrets
}

// inDotenv gives values as a program gets them, with quotes, escapes and references resolved.
func inDotenv(content []byte) []Secret {
	settings, err := godotenv.UnmarshalBytes(content)
	if err != nil {
		return nil
	}
	var secrets []Secret
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		secrets = append(secrets, inSetting(name, settings[name])...)
	}
	return secrets
}

// inSetting also takes a value for secret by its looks, since its file is private.
func inSetting(name, value string) []Secret {
	if looksRandom(value) && !publicName().MatchString(strings.Join(words(name), "_")) {
		return named(name, []string{value})
	}
	if name == "key" && !isSecretField(name, value) {
		return nil
	}
	return InVariable(name, value)
}

// inDocument gives the secrets in YAML or JSON.
func inDocument(content []byte) []Secret {
	var secrets []Secret
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return secrets
		}
		secrets = append(secrets, inNode("a value", &document)...)
	}
}

func inNode(name string, node *yaml.Node) []Secret {
	if node.Kind == yaml.ScalarNode {
		return inSetting(name, node.Value)
	}
	var secrets []Secret
	for i, child := range node.Content {
		switch {
		case node.Kind != yaml.MappingNode:
			secrets = append(secrets, inNode(name, child)...)
		case i%2 == 1:
			secrets = append(secrets, inNode(node.Content[i-1].Value, child)...)
		}
	}
	return secrets
}
