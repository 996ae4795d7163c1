package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	variablePattern    = lazyPattern(`^[A-Za-z_][A-Za-z0-9_]*$`)
	agentPattern       = lazyPattern(`^[\pL\pN][\pL\pN_-]{0,63}$`)
	placeholderPattern = lazyPattern(`\{[^{}]*\}`)
)

func lazyPattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func optional(check rule) rule {
	return func(text string) (string, error) {
		if strings.TrimSpace(text) == "" {
			return "", nil
		}
		return check(text)
	}
}

func trimmed(text string) (string, error) { return strings.TrimSpace(text), nil }

func filled(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("is empty; give it a value or remove it")
	}
	return text, nil
}

func shellCommand(text string) (string, error) {
	if strings.HasPrefix(text, "-") {
		return "", fmt.Errorf(
			"%.60q is not a command; put quotes around a test like \"[ -f x ]\", which YAML reads as a list", text)
	}
	return filled(text)
}

func localPath(text string) (string, error) {
	if !filepath.IsLocal(text) || strings.HasPrefix(text, "~/") {
		return "", fmt.Errorf("%.60q is not inside the repository; give a path from its root", text)
	}
	return path.Clean(text), nil
}

func (c *Config) glob(text string) (string, error) {
	if !doublestar.ValidatePattern(text) {
		return "", fmt.Errorf("%.60q is not a valid glob; close each [ and {, or put \\ before it", text)
	}
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	return c.inRepository(text)
}

func subject(text string) (string, error) {
	known := []string{"{group}", "{title}", "{id}"}
	for _, placeholder := range placeholderPattern().FindAllString(text, -1) {
		if !slices.Contains(known, placeholder) {
			return "", fmt.Errorf("%.60q is not a placeholder; %s", placeholder, Hint(placeholder, known))
		}
	}
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "\r\n") {
		return "", errors.New("has several lines; keep it to one")
	}
	return text, nil
}

func agentName(text string) (string, error) {
	if text == None || !agentPattern().MatchString(text) {
		return "", errors.New("cannot name an agent; use up to 64 letters, digits, - and _, other than none")
	}
	return text, nil
}

// variableName does not repeat bad text, which may be the secret itself.
func variableName(text string) (string, error) {
	if !variablePattern().MatchString(text) {
		return "", errors.New("is not a variable's name; use letters, digits and _, like NPM_TOKEN")
	}
	return text, nil
}

// webhook does not repeat bad text either: a webhook's URL is often its password.
func webhook(text string) (string, error) {
	if hasReference(text) {
		return text, nil
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("is not an http or https URL; give one, or ${NAME} to take it from the environment")
	}
	if _, hasPassword := address.User.Password(); hasPassword || address.Hostname() == "hooks.slack.com" {
		return "", errors.New(`this URL is a secret; put it in the environment and write "${WEBHOOK_URL}" here`)
	}
	return text, nil
}

func hostPort(text string) (string, error) {
	host, port, _ := net.SplitHostPort(text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" {
		return "", fmt.Errorf("%.60q is not an address; write it like localhost:7233", text)
	}
	return text, nil
}
