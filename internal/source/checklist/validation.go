package checklist

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"pawl/internal/plan"
	"pawl/internal/source/markdown"
)

// validationCommands reads the "Validation Commands" section: backticked list
// items and shell blocks.
func (o *outline) validationCommands() (checks []string, problems plan.Problems) {
	at := slices.IndexFunc(o.headings, func(h *heading) bool {
		return strings.EqualFold(strings.Trim(h.title, decoration+":"), "Validation Commands")
	})
	if at < 0 {
		return nil, nil
	}
	from, to := o.headings[at].line, o.headings[at].end
	for _, h := range o.headings[at+1:] {
		id, _ := cutTaskHeading(h.title)
		if id != "" || h.level <= o.headings[at].level || len(o.boxesIn(h.line, h.end)) > 0 {
			break
		}
		to = h.end
	}
	fences := o.shellFences()
	for i := from + 1; i < to; i++ {
		item, isItem := o.Lines[i].Item()
		if block, ok := fences[i]; ok {
			checks = append(checks, blockCommands(o.Inside(block))...)
		} else if o.Lines[i].Literal {
			continue
		} else if command := itemCommand(item, o.Lines[i].Text); command != "" {
			checks = append(checks, command)
		} else if isItem && !strings.HasSuffix(item, ":") && !o.Lines[i].Rule() {
			problems = append(problems, o.problem(plan.Warning, i,
				"this line is not run as a check; put its command in backticks"))
		}
	}
	return checks, problems
}

func (o *outline) shellFences() map[int]markdown.Block {
	fences := map[int]markdown.Block{}
	for _, block := range o.Blocks {
		if !block.Comment() && slices.Contains([]string{"", "sh", "bash", "shell", "zsh", "console"}, block.Language) {
			fences[block.First] = block
		}
	}
	return fences
}

// itemCommand takes the code that a list item starts with, or that follows its
// label, or that is a whole line.
func itemCommand(item, line string) string {
	line = strings.TrimSpace(line)
	if item == "" && strings.Count(line, "`") == 2 && line[0] == '`' && line[len(line)-1] == '`' {
		item = line
	}
	if at := strings.Index(item, ": `"); at > 0 && strings.Count(item[:at], "`")%2 == 0 && item[0] != '`' {
		item = item[at:]
	}
	at := strings.IndexByte(item, '`')
	if at < 0 {
		return ""
	}
	code := strings.TrimLeft(item[at:], "`")
	command, _, closed := strings.Cut(code, item[at:len(item)-len(code)])
	if !closed {
		return ""
	}
	return strings.TrimSpace(command)
}

type shellPatterns struct{ compound, stateful, linked *regexp.Regexp }

var shell = sync.OnceValue(func() shellPatterns {
	return shellPatterns{
		compound: regexp.MustCompile(`(?m)^\s*(if|for|while|until|case|function)\s|<<|[{(]$`),
		stateful: regexp.MustCompile(`(?m)^\s*(cd|pushd) [^&;\n]*$|\bcd (\.\.|-)` +
			`|^\s*(export|source|set|unset|\.) |^\s*\w+=("[^"]*"|\$\(.*\)|\S*)$`),
		linked: regexp.MustCompile(`^[^;]*\$[?!]|&$|^trap `),
	}
})

// blockCommands makes a check of each command, or one of them all where a later
// command needs an earlier one's folder or variables.
func blockCommands(lines []markdown.Line) []string {
	script := markdown.Join(lines)
	if shell().compound.MatchString(script) {
		return []string{"set -e\n" + script}
	}
	commands := commandLines(lines)
	if !hasPrompts(lines) && slices.ContainsFunc(commands, needsNeighbour) {
		return []string{script}
	}
	if !shell().stateful.MatchString(strings.Join(commands, "\n")) {
		return commands
	}
	// Not set -e, which lets "a && b" fail unnoticed.
	for i, command := range commands {
		if strings.ContainsAny(command, ";|#") || strings.HasSuffix(command, "&") {
			commands[i] = "{ " + command + "\n}"
		}
	}
	return []string{strings.Join(commands, " && ")}
}

// needsNeighbour reports whether a line means nothing without the one before or after it: it is half of a quotation
// or a bracket, it reads another's status, or it leaves a job or a trap for later lines.
func needsNeighbour(line string) bool {
	_, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	return err != nil || shell().linked.MatchString(line)
}

func hasPrompts(lines []markdown.Line) bool {
	return slices.ContainsFunc(lines, func(line markdown.Line) bool {
		return strings.HasPrefix(strings.TrimSpace(line.Text), "$ ")
	})
}

// commandLines drops comments, and in a block with prompts the output too.
func commandLines(lines []markdown.Line) (commands []string) {
	prompts := hasPrompts(lines)
	var parts []string
	for _, line := range lines {
		text, prompted := strings.CutPrefix(strings.TrimSpace(line.Text), "$ ")
		if text == "" || text[0] == '#' || prompts && !prompted && len(parts) == 0 {
			continue
		}
		if code, _, commented := strings.Cut(text, " #"); commented && !strings.ContainsAny(code, `"'\`) {
			text = strings.TrimSpace(code)
		}
		parts = append(parts, strings.TrimSpace(strings.TrimSuffix(text, `\`)))
		if !strings.HasSuffix(text, `\`) && !strings.HasSuffix(text, "&&") && !strings.HasSuffix(text, "|") {
			commands = append(commands, strings.Join(parts, " "))
			parts = nil
		}
	}
	if len(parts) > 0 {
		commands = append(commands, strings.Join(parts, " "))
	}
	return commands
}
