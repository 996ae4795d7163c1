package editor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"pawl/internal/agent"
	"pawl/internal/agent/kinds"
	"pawl/internal/config"
	"pawl/internal/plan"
	"pawl/internal/proc"
)

// inspected is what an agent's CLI said of itself.
type inspected struct {
	spec   agent.Spec
	health kinds.Health
}

// loginEnded says that an agent's login command has given the terminal back.
type loginEnded struct {
	name plan.AgentName
	err  error
}

// inspectChanged asks each agent that is new or changed, once its page is open.
func (e *editor) inspectChanged() tea.Cmd {
	if len(e.pages) < 2 || e.pages[1].title != "agents" {
		return nil
	}
	var cmds []tea.Cmd
	for _, name := range e.config.AgentNames() {
		if !reflect.DeepEqual(e.asked[name], e.config.AgentSpec(name, e.project.Root)) {
			delete(e.health, name)
			cmds = append(cmds, e.inspect(name))
		}
	}
	return tea.Batch(cmds...)
}

// inspect asks in the background: some CLIs take seconds to start.
func (e *editor) inspect(name plan.AgentName) tea.Cmd {
	spec := e.config.AgentSpec(name, e.project.Root)
	e.asked[name] = spec
	return func() tea.Msg { return inspected{spec, kinds.Inspect(e.ctx, spec, proc.Direct)} }
}

func (e *editor) agentRows() []row {
	var rows []row
	for _, name := range e.config.AgentNames() {
		a := e.config.Agents[name]
		rows = append(rows, row{
			label: string(name), value: fmt.Sprintf("%-9s %s", a.Kind, healthText(e.health[name])),
			about: "Runs " + strings.Join(slices.Concat(a.Command, a.Args), " "), key: "agents." + string(name),
			open: func() tea.Cmd { return e.openAgent(name) },
		})
	}
	return append(rows, row{label: "+ add", about: "Define an agent of your own.", open: e.askAgentName})
}

func healthText(h *kinds.Health) string {
	switch {
	case h == nil:
		return "asking…"
	case h.Tested == "":
		return ""
	case h.Version == "":
		return "not installed, or does not start"
	}
	text := h.Version
	if h.Outdated {
		text += " is too old (tested: " + h.Tested + ")"
	}
	return text + map[kinds.Login]string{kinds.LoginYes: ", logged in", kinds.LoginNo: ", not logged in"}[h.LoggedIn]
}

func (e *editor) openAgent(name plan.AgentName) tea.Cmd {
	return e.push(&page{title: string(name), rows: func() []row {
		rows := e.childRows("agents." + string(name))
		h := e.health[name]
		if h == nil || h.Version == "" {
			return rows
		}
		return append(rows, row{
			label: "log in", value: healthText(h),
			about: fmt.Sprintf("Hands the terminal to `%s`. pawl stores nothing.", strings.Join(h.LoginCommand, " ")),
			open: func() tea.Cmd {
				return tea.Exec(e.login(name), func(err error) tea.Msg { return loginEnded{name, err} })
			},
		})
	}})
}

func (e *editor) login(name plan.AgentName) foreground {
	env := e.config.AgentSpec(name, e.project.Root).Env
	return foreground{e.ctx, proc.Command{Args: e.health[name].LoginCommand, Env: env}}
}

// foreground is a tea.ExecCommand that inherits pawl's own terminal.
type foreground struct {
	ctx     context.Context
	command proc.Command
}

func (f foreground) Run() error {
	exit, err := proc.Foreground(f.ctx, f.command)
	if err == nil && !exit.OK() {
		return fmt.Errorf("`%s` failed; run it yourself to see why", strings.Join(f.command.Args, " "))
	}
	return err
}

func (foreground) SetStdin(io.Reader)  {}
func (foreground) SetStdout(io.Writer) {}
func (foreground) SetStderr(io.Writer) {}

func (e *editor) agentChoices(key string) []string {
	choices := e.setting("agents").Children
	if strings.HasPrefix(key, "roles.") && key != "roles.builder" {
		choices = append(choices, config.None)
	}
	return choices
}

// askAgentName is the first of three questions. Nothing is written until the last.
func (e *editor) askAgentName() tea.Cmd {
	return e.push(&page{
		title: "add", about: "The new agent's name.", example: "mine",
		try: func(name string) (config.Document, error) {
			if slices.Contains(e.config.AgentNames(), plan.AgentName(name)) || strings.Contains(name, ".") {
				return e.doc, errors.New("choose a name that is not taken and has no dot")
			}
			_, err := e.doc.Set("agents."+name+".kind", "claude")
			return e.doc, err
		},
		then: e.askAgentKind,
	})
}

func (e *editor) askAgentKind(name string) tea.Cmd {
	var rows []row
	for _, kind := range e.setting("agents.claude.kind").Choices {
		rows = append(rows, row{label: kind, about: "How pawl talks to the agent.", open: func() tea.Cmd {
			e.pop()
			return e.askAgentCommand(name, kind)
		}})
	}
	return e.push(&page{title: name, rows: func() []row { return rows }})
}

func (e *editor) askAgentCommand(name, kind string) tea.Cmd {
	key := "agents." + name
	return e.push(&page{
		title: name, about: config.Describe(key + ".command"), example: "./agent.sh, or [program, argument]",
		try: func(command string) (config.Document, error) {
			doc, err := e.doc.Set(key+".command", command)
			if err != nil {
				return doc, err
			}
			return doc.Set(key+".kind", kind)
		},
	})
}
