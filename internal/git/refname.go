package git

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

const (
	readableLimit = 48
	// hashMark sets off the hash. No unchanged text holds it, so the two kinds of name cannot collide.
	hashMark = "--"
)

// RefPart turns any text into one readable component of a ref name. Different
// texts give different names, also on a disk that ignores case.
func RefPart(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_' && r != '.'
	})
	readable := strings.Join(words, "-")
	if readable == text && len(text) <= readableLimit && validComponent(text) && !strings.HasSuffix(text, ".") {
		return text
	}
	readable = strings.ReplaceAll(readable[:min(len(readable), readableLimit)], ".", "-")
	readable = strings.Trim(readable, "-")
	if readable == "" {
		readable = "x"
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%s%x", readable, hashMark, sum[:5])
}

// ValidBranch reports whether git accepts name for a branch.
func ValidBranch(name string) bool {
	if name == "HEAD" || name == "@" || strings.HasPrefix(name, "-") || strings.HasSuffix(name, ".") {
		return false
	}
	for part := range strings.SplitSeq(name, "/") {
		if !validComponent(part) {
			return false
		}
	}
	return true
}

func validComponent(part string) bool {
	return part != "" && part[0] != '.' && !strings.HasSuffix(part, ".lock") &&
		!strings.Contains(part, "..") && !strings.Contains(part, "@{") &&
		!strings.ContainsFunc(part, isForbiddenInRef)
}

func isForbiddenInRef(r rune) bool {
	return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r)
}
