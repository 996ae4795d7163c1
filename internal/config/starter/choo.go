package starter

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"pawl/internal/config"
)

func choo() foreignTool {
	return foreignTool{file: ".choo.yaml", toJSON: yamlToJSON, carry: carryChoo, reasons: map[string]string{
		"target_branch":     "a run starts from the branch that is checked out",
		"github":            "the repository is taken from the git remote",
		"worktree.teardown": "workspaces are reused, so nothing is torn down",
		"merge":             "a conflict goes back to the builder",
		"log_level":         "use --verbose",
		"*.pattern":         "the check runs whichever files changed",
	}}
}

func yamlToJSON(data []byte) ([]byte, error) {
	var settings map[string]any
	if err := yaml.Unmarshal(data, &settings); err != nil {
		return nil, errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return json.Marshal(settings)
}

func carryChoo(im *importer) {
	im.move("parallelism", "jobs")
	im.move("worktree.base_path", "workspaces")
	im.chooSetup()
	im.chooChecks()
	im.move("provider.type", "roles.builder")
	im.chooCommands()
	im.chooReview()
}

func (im *importer) chooSetup() {
	count := int(im.settings.Get("worktree.setup.#").Int())
	var steps []string
	for i := range count {
		path := fmt.Sprintf("worktree.setup.%d.", i)
		step := strings.TrimSpace(im.take(path + "command").String())
		file := im.take(path + "if").String()
		if step == "" {
			continue
		}
		// Each of choo's commands has a shell of its own.
		if (count > 1 || file != "") && (strings.ContainsAny(step, ";|&#\n") || strings.HasPrefix(step, "cd ")) {
			step = "sh -c " + shellQuote(step)
		}
		if file != "" {
			step = fmt.Sprintf("if [ -e %s ]; then %s; fi", shellQuote(file), step)
		}
		steps = append(steps, step)
	}
	if steps != nil {
		im.set("worktree.setup", "setup", strings.Join(steps, " && "))
	}
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func (im *importer) chooChecks() {
	var commands []string
	for i := range im.settings.Get("baseline_checks.#").Int() {
		path := fmt.Sprintf("baseline_checks.%d.", i)
		if command := im.take(path + "command").String(); command != "" {
			im.take(path + "name")
			commands = append(commands, command)
		}
	}
	if commands != nil {
		im.setData("baseline_checks", "checks.final", commands)
	}
}

func (im *importer) chooCommands() {
	primary := cmp.Or(im.settings.Get("provider.type").String(), "claude")
	// choo lets each of these override the one before.
	for _, source := range [][2]string{
		{"claude.command", "claude"},
		{"provider.command", primary},
		{"provider.providers.claude.command", "claude"},
		{"provider.providers.codex.command", "codex"},
	} {
		path, name := source[0], source[1]
		if command := im.take(path).String(); command != "" && command != name {
			im.setData(path, "agents."+name+".command", []string{command})
		}
	}
	if turns := im.take("claude.max_turns").String(); turns != "" && turns != "0" {
		im.setData("claude.max_turns", "agents.claude.args", []string{"--max-turns", turns})
	}
}

func (im *importer) chooReview() {
	enabled := im.take("code_review.enabled")
	if enabled.Exists() && !enabled.Bool() && enabled.Str != "yes" && enabled.Str != "on" {
		im.set("code_review.enabled", "roles.reviewer", config.None)
		return
	}
	im.move("code_review.provider", "roles.reviewer")
	if fixes, err := strconv.Atoi(im.settings.Get("code_review.max_fix_iterations").String()); err == nil {
		im.take("code_review.max_fix_iterations")
		im.set("code_review.max_fix_iterations", "review.rounds", strconv.Itoa(fixes+1))
	}
}
