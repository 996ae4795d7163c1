package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pawl/internal/config/yamledit"
	"pawl/internal/plan"
)

// ReadFile reads a settings file of at most plan.MaxFileBytes. A file that does
// not exist reads as empty.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is not a regular file; remove or rename it")
	case info.Size() > plan.MaxFileBytes:
		return nil, fmt.Errorf("is larger than %d MiB, the most that pawl reads; shorten it", plan.MaxFileBytes>>20)
	}
	return os.ReadFile(path)
}

// parse gives the one YAML value in data, which is null for an empty file.
func parse(data []byte) (*yaml.Node, plan.Problems) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) {
		return nil, fileProblem(firstInvalidLine(data), "is not UTF-8 text; save it as UTF-8")
	}
	top := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return top, inspect(top, data)
		case err != nil:
			return nil, syntaxProblem(err, data)
		case yamledit.IsNull(document.Content[0]):
		case !yamledit.IsNull(top):
			return nil, fileProblem(document.Line, "a second YAML document starts here; remove the --- line")
		default:
			top = document.Content[0]
		}
	}
}

func fileProblem(line int, message string) plan.Problems {
	return plan.Problems{plan.Errorf(FileName, line, "", "%s", message)}
}

func firstInvalidLine(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			break
		}
	}
	return number
}

func syntaxProblem(err error, data []byte) plan.Problems {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if where, rest, ok := strings.Cut(message, ": "); ok && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		message = rest
	}
	// The parser blames the line where it gave up, which may be past the cause.
	lineOf := func(text string) int {
		before, _, _ := bytes.Cut(data, []byte(text))
		return bytes.Count(before, []byte("\n")) + 1
	}
	fix := `check the indentation and brackets, and put quotes around text that holds ": " or starts with * { [ @ or %`
	switch _, anchor, isAlias := strings.Cut(message, "unknown anchor '"); {
	case isAlias:
		anchor, _, _ = strings.Cut(anchor, "'")
		line = lineOf("*" + anchor)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("```")):
		fix = "remove the ``` lines around the text"
	case bytes.Contains(data, []byte(":\u00a0")):
		line, fix = lineOf(":\u00a0"), "replace the no-break space after the colon with a plain one"
	case bytes.Contains(data, []byte("\n\t")):
		line, fix = lineOf("\n\t")+1, "indent with spaces, not tabs"
	}
	return fileProblem(line, fmt.Sprintf("is not valid YAML (%s); %s", message, fix))
}

// nodeWeight is what a node counts for beyond its text, when aliases are sized.
const nodeWeight = 16

// inspector refuses YAML that would be costly to expand or silently misread.
type inspector struct {
	// bangs holds the line and column of each "!". The parser drops a lone one,
	// which would turn the check `! grep x` into its opposite.
	bangs    map[yamledit.Position]bool
	anchors  map[*yaml.Node]int
	repeated int
	problems plan.Problems
}

func inspect(top *yaml.Node, data []byte) plan.Problems {
	in := inspector{bangs: map[yamledit.Position]bool{}, anchors: map[*yaml.Node]int{}}
	if bytes.Contains(data, []byte("!")) {
		for at, offset := range yamledit.Positions(string(data)) {
			if offset < len(data) && data[offset] == '!' {
				in.bangs[at] = true
			}
		}
	}
	in.weigh(top)
	return in.problems
}

// weigh gives the size of n with its aliases expanded, without expanding them.
func (in *inspector) weigh(n *yaml.Node) int {
	if in.repeated > plan.MaxFileBytes {
		return 0
	}
	if n.Kind == yaml.AliasNode {
		weight, closed := in.anchors[n.Alias]
		if !closed {
			weight = plan.MaxFileBytes + 1
		}
		in.repeated += weight
		if in.repeated > plan.MaxFileBytes {
			message := fmt.Sprintf("aliases expand to more than %d MiB; write the values out", plan.MaxFileBytes>>20)
			in.problems = append(in.problems, fileProblem(n.Line, message)...)
		}
		return weight
	}
	standardTag := n.Style&yaml.TaggedStyle != 0 && strings.HasPrefix(n.Tag, "!!")
	if n.Kind == yaml.ScalarNode && in.bangs[yamledit.Position{Line: n.Line, Column: n.Column}] && !standardTag {
		in.problems.Addf(plan.Error, FileName, n.Line, "",
			"YAML takes a leading ! for a tag; put quotes around the whole value")
	}
	weight := nodeWeight + len(n.Value)
	for _, child := range n.Content {
		weight += in.weigh(child)
	}
	if n.Anchor != "" {
		in.anchors[n] = weight
	}
	return weight
}
