package editor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pawl/internal/config"
	"pawl/internal/config/starter"
)

func (e *editor) topRows() []row {
	rows := []row{{
		label: "toolchain", value: "add a preset…", about: "Add the checks, set-up command and caches of a toolchain.",
		open: func() tea.Cmd { return e.push(&page{title: "toolchain", rows: e.presetRows}) },
	}}
	// What people come to change goes first. Tasks are a plan, not a setting.
	keys := []string{"agents", "roles", "ladder", "jobs", "checks", "setup", "budget"}
	for _, key := range config.Keys() {
		if !slices.Contains(keys, key) && key != "version" && key != "tasks" {
			keys = append(keys, key)
		}
	}
	for _, key := range keys {
		rows = append(rows, e.settingRow(key))
	}
	return rows
}

func (e *editor) presetRows() []row {
	var rows []row
	for _, preset := range starter.Presets() {
		t, _ := preset.For(e.project)
		rows = append(rows, row{
			label: string(preset), value: strings.Join(t.Checks, "; "),
			about: fmt.Sprintf("setup: %s. Writable: %s.", t.Setup, strings.Join(t.Writable, ", ")),
			open:  func() tea.Cmd { return e.choose(preset.Apply(e.doc, e.project)) },
		})
	}
	return rows
}

// choose leaves a menu of choices, unless the choice was refused.
func (e *editor) choose(doc config.Document, err error) tea.Cmd {
	if !e.accept(doc, err) {
		return nil
	}
	return e.pop()
}

// setting is empty for a key that is no longer there.
func (e *editor) setting(key string) config.Setting {
	setting, _ := e.config.Get(key)
	return setting
}

func lastWord(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }

func (e *editor) settingRow(key string) row {
	return row{
		label: lastWord(key), value: cmp.Or(e.summary(key), "–"), about: config.Describe(key), key: key,
		open: func() tea.Cmd { return e.open(key) },
	}
}

// summary gives a value in few characters, for a menu.
func (e *editor) summary(key string) string {
	setting := e.setting(key)
	if key == "fleet" && e.config.Fleet.Address == "" {
		return "off"
	}
	if setting.Shape == config.Single {
		return setting.Value
	}
	var parts []string
	for _, child := range setting.Children {
		switch value := e.summary(key + "." + child); {
		case setting.Shape == config.Table:
			parts = append(parts, child)
		case value == "":
		case setting.Shape == config.List:
			parts = append(parts, value)
		case strings.HasSuffix(strings.TrimRight(key, "0123456789"), "ladder."):
			parts = []string{strings.Join(append(parts, value), "/")}
		default:
			parts = append(parts, child+": "+value)
		}
	}
	return strings.Join(parts, ", ")
}

func (e *editor) open(key string) tea.Cmd {
	setting, p := e.setting(key), &page{title: lastWord(key)}
	choices := setting.Choices
	namesAgent := !strings.Contains(key, ".env.") && slices.Contains([]string{"fallback", "agent"}, lastWord(key))
	if strings.HasPrefix(key, "roles.") || namesAgent {
		choices = e.agentChoices(key)
	}
	switch {
	case key == "agents":
		p.rows = e.agentRows
	case choices != nil:
		p.rows = func() []row { return e.choiceRows(key, choices) }
		p.cursor = max(slices.Index(choices, setting.Value), 0)
	case setting.Shape != config.Single:
		p.rows = func() []row { return e.childRows(key) }
	case printable(setting.Value) != setting.Value:
		e.refusal = errors.New("this value does not fit on one line; change it in a text editor")
		return nil
	default:
		p.about, p.text = config.Describe(key), setting.Value
		p.try = func(text string) (config.Document, error) { return e.set(key, text) }
	}
	return e.push(p)
}

// set does not write down a default that was only confirmed.
func (e *editor) set(key, text string) (config.Document, error) {
	if text == e.setting(key).Value && e.problemAt(key) == nil {
		return e.doc, nil
	}
	return e.doc.Set(key, text)
}

func (e *editor) choiceRows(key string, choices []string) []row {
	rows := make([]row, len(choices))
	for i, choice := range choices {
		rows[i] = row{label: choice, about: config.Describe(key), open: func() tea.Cmd {
			return e.choose(e.set(key, choice))
		}}
		if choice == e.setting(key).Value {
			rows[i].value = "current"
		}
	}
	return rows
}

func (e *editor) childRows(key string) []row {
	setting := e.setting(key)
	var rows []row
	for _, child := range setting.Children {
		rows = append(rows, e.settingRow(key+"."+child))
	}
	add := &page{title: "add", about: config.Describe(key)}
	switch setting.Shape {
	case config.List:
		add.example = itemExample(key)
		add.try = func(text string) (config.Document, error) {
			return e.doc.Set(fmt.Sprintf("%s.%d", key, len(setting.Children)), text)
		}
	case config.Table:
		add.example = "NAME=value"
		add.try = func(text string) (config.Document, error) { return e.addVariable(key, text) }
	default:
		return rows
	}
	return append(rows, row{label: "+ add", about: add.about, open: func() tea.Cmd { return e.push(add) }})
}

func itemExample(key string) string {
	examples := map[string]string{
		"ladder": "{model: opus, thinking: extended}", "notify": `{webhook: "${SLACK_WEBHOOK}", format: slack}`,
		"on": "failed", "copy": ".env", "protect": ".github/**", "writable": "~/.cache/tool", "pass": "NPM_TOKEN",
	}
	return cmp.Or(examples[lastWord(key)], "one item")
}

func (e *editor) addVariable(key, text string) (config.Document, error) {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return e.doc, errors.New("write it as NAME=value, or NAME=${OTHER} to take it from the environment")
	}
	return e.doc.Set(key+"."+strings.TrimSpace(name), value)
}
