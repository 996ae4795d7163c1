package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// shortLine is the longest list, or item of a list, that is written in brackets.
const shortLine = 60

// Inline writes n on one line, as it may stand inside brackets.
func Inline(n *yaml.Node) string {
	text := encode(&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{bare(n)}})
	return strings.TrimSuffix(strings.TrimPrefix(text, "["), "]\n")
}

// oneLine writes n on one line outside brackets, where text needs fewer quotes.
func oneLine(n *yaml.Node) string {
	n = bare(n)
	if n.Kind != yaml.ScalarNode {
		return Inline(n)
	}
	return strings.TrimSuffix(encode(n), "\n")
}

// lines writes a mapping or a list as whole lines, at a depth of indent spaces.
func lines(n *yaml.Node, indent int) string {
	n = bare(n)
	bracketShort(n)
	var out strings.Builder
	for line := range strings.Lines(encode(n)) {
		out.WriteString(strings.Repeat(" ", indent) + line)
	}
	return out.String()
}

func bracketShort(n *yaml.Node) {
	for _, child := range n.Content {
		if len(child.Content) == 0 {
			continue
		}
		if (child.Kind == yaml.SequenceNode || n.Kind == yaml.SequenceNode) && len(Inline(child)) <= shortLine {
			child.Style = yaml.FlowStyle
		} else {
			bracketShort(child)
		}
	}
}

// bare copies n's data without its comments, anchors and layout.
func bare(n *yaml.Node) *yaml.Node {
	n = Target(n)
	const quotes = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	copied := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: n.Style & quotes}
	if IsNull(n) {
		copied.Value = "null"
	}
	if strings.ContainsAny(n.Value, "\n\r\u0085\u2028\u2029") {
		copied.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		copied.Content = append(copied.Content, bare(child))
	}
	return copied
}

// encode gives nothing for a node that cannot be written, which Put then notices.
func encode(n *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if encoder.Encode(n) != nil || encoder.Close() != nil {
		return ""
	}
	return out.String()
}
