package discovery

import (
	"strconv"
	"strings"
	"time"

	"pawl/internal/plan"
	"pawl/internal/source/planfile"
)

// MarkTask gives the content of a task file with its status complete.
func MarkTask(file, content string) (string, error) {
	if front, _ := ParseTaskFrontmatter(file, content); front.Status == TaskComplete {
		return content, nil
	}
	return setValue(file, content, taskKeys, keyStatus, string(TaskComplete))
}

// MarkUnit gives the content of a unit's plan file with its status complete,
// and with its branch and times where they are known.
func MarkUnit(file, content, branch string, started, completed time.Time) (string, error) {
	for _, setting := range [][2]string{
		{keyUnitStatus, string(UnitComplete)}, {keyBranch, branch},
		{keyStarted, timestamp(started)}, {keyCompleted, timestamp(completed)},
	} {
		if setting[1] == "" {
			continue
		}
		changed, err := setValue(file, content, unitKeys, setting[0], setting[1])
		if err != nil {
			return "", err
		}
		content = changed
	}
	return content, nil
}

// MarkPullRequest gives the content of a unit's plan file with the number of its pull request.
func MarkPullRequest(file, content string, number int) (string, error) {
	return setValue(file, content, unitKeys, keyPRNumber, strconv.Itoa(number))
}

func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// setValue changes or adds one key, and reads the result back to be sure of it.
func setValue(file, content string, known []string, key, value string) (string, error) {
	f, ok := readFields(file, content, known)
	if !ok {
		return "", f.problems
	}
	old := f.get(key)
	if old.text == value {
		return content, nil
	}
	yaml := f.front.YAML
	if old.line > 0 {
		yaml = replaceValue(yaml, old, value)
	} else if len(f.entries) > 0 {
		yaml = addKey(yaml, f.entries[0].at, key+": "+planfile.QuoteYAML(value))
	}
	content = content[:f.front.Offset] + yaml + content[f.front.Offset+len(f.front.YAML):]
	f, ok = readFields(file, content, known)
	if !ok || f.get(key).text != value {
		return "", plan.Problems{plan.Errorf(file, old.line, key,
			"cannot record progress here; write the key and its value on a line of their own")}
	}
	return content, nil
}

// replaceValue keeps whatever surrounds the old value: quotes, spacing, comments.
func replaceValue(yaml string, old entry, value string) string {
	colon := old.at + strings.IndexByte(yaml[old.at:], ':') + 1
	word := strings.TrimSpace(old.text)
	start := valueStart(yaml, colon, word != "")
	rest, written := yaml[start:], planfile.QuoteYAML(value)
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		if end := strings.Index(rest[1:], rest[:1]); end >= 0 {
			if written == value {
				written = rest[:1] + value + rest[:1]
			}
			return yaml[:start] + written + rest[end+2:]
		}
	}
	if word == "" {
		word = rest[:max(0, strings.IndexAny(rest, " \t\r\n,}"))]
		if !planfile.IsYAMLNull(word) {
			return yaml[:colon] + " " + written + yaml[colon:]
		}
	}
	return yaml[:start] + written + strings.TrimPrefix(rest, word)
}

// valueStart passes the blanks after a key and, if a value is known to follow,
// line ends and comments too.
func valueStart(yaml string, colon int, follows bool) int {
	rest := strings.TrimLeft(yaml[colon:], " \t")
	for follows && rest != "" && strings.ContainsRune("#\r\n", rune(rest[0])) {
		_, rest, _ = strings.Cut(rest, "\n")
		rest = strings.TrimLeft(rest, " \t")
	}
	return len(yaml) - len(rest)
}

// addKey writes a pair in the manner of the key at offset sibling.
func addKey(yaml string, sibling int, pair string) string {
	if strings.HasPrefix(strings.TrimSpace(yaml), "{") {
		return yaml[:sibling] + pair + ", " + yaml[sibling:]
	}
	indent := yaml[strings.LastIndexByte(yaml[:sibling], '\n')+1 : sibling]
	return yaml + indent + pair + planfile.LineEnd(yaml)
}
