package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pawl/internal/agent"
)

// settings is what Claude Code would be set to in the user's checkout.
type settings struct {
	spec agent.Spec
	// global is ~/.claude.json, and checkout its entry for the user's checkout.
	global, checkout gjson.Result
	user             gjson.Result
	project          []gjson.Result
	// flag is the value of --settings among the agent's own arguments.
	flag    gjson.Result
	managed gjson.Result
}

func readSettings(spec agent.Spec) settings {
	_, flag := splitSettingsFlag(spec)
	s := settings{
		spec:    spec,
		global:  readJSON(globalFile(spec)),
		user:    readJSON(filepath.Join(configDir(spec), "settings.json")),
		project: projectSettings(filepath.Join(spec.Checkout, spec.Folder)),
		flag:    flag,
		managed: readJSON(managedFile()),
	}
	s.checkout = s.global.Get("projects").Map()[spec.Checkout]
	return s
}

func configDir(spec agent.Spec) string { return spec.StatePath("CLAUDE_CONFIG_DIR", ".claude") }

func globalFile(spec agent.Spec) string {
	return filepath.Join(spec.StatePath("CLAUDE_CONFIG_DIR", ""), ".claude.json")
}

func managedFile() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode/managed-settings.json"
	}
	return "/etc/claude-code/managed-settings.json"
}

// projectSettings reads the shared and the local settings of a checkout or workspace.
func projectSettings(root string) []gjson.Result {
	if root == "" {
		return nil
	}
	return []gjson.Result{readJSON(filepath.Join(root, sharedSettings)), readJSON(filepath.Join(root, localSettings))}
}

// readJSON gives nothing for a file that is missing or invalid, which the CLI ignores too.
func readJSON(path string) gjson.Result {
	content, err := os.ReadFile(path)
	if err != nil || !gjson.ValidBytes(content) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(content)
}

// splitSettingsFlag takes --settings out of the agent's arguments. The CLI heeds
// only one, so its value is merged with pawl's. One that cannot be read stays,
// for the CLI to report.
func splitSettingsFlag(spec agent.Spec) (rest []string, value gjson.Result) {
	for i, arg := range spec.Args {
		text, joined := strings.CutPrefix(arg, "--settings=")
		end := i + 1
		if arg == "--settings" && end < len(spec.Args) {
			text = spec.Args[end]
			end++
		} else if !joined {
			continue
		}
		switch {
		case gjson.Valid(text):
			value = gjson.Parse(text)
		case filepath.IsAbs(text):
			value = readJSON(text)
		default:
			value = readJSON(filepath.Join(spec.Checkout, spec.Folder, text))
		}
		if value.IsObject() {
			return slices.Concat(spec.Args[:i], spec.Args[end:]), value
		}
	}
	return spec.Args, gjson.Result{}
}

// sources lists the weakest first.
func (s settings) sources() []gjson.Result {
	return slices.Concat([]gjson.Result{s.global, s.user}, s.project, []gjson.Result{s.flag, s.managed})
}

// text gives a setting from the strongest source that has it.
func (s settings) text(path string) string {
	for _, source := range slices.Backward(s.sources()) {
		if value := source.Get(path); value.Exists() {
			return value.String()
		}
	}
	return ""
}

// getenv reads a variable as the CLI will: the `env` of its settings beats its environment.
func (s settings) getenv(name string) string {
	return cmp.Or(s.text("env."+name), s.spec.Getenv(name))
}

func (s settings) switchedOn(variables ...string) bool {
	return slices.ContainsFunc(variables, func(name string) bool {
		return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(s.getenv(name)))
	})
}

// ChosenModel gives the model that the user has told Claude Code to use, or "".
func ChosenModel(spec agent.Spec) string {
	s := readSettings(spec)
	model := cmp.Or(s.getenv("ANTHROPIC_MODEL"), s.text("model"))
	if model == "default" {
		return ""
	}
	return model
}

// PrivateEnv gives, as NAME=value, the variables that Claude Code takes from
// settings which are not committed, and passes on to the commands that it runs.
func PrivateEnv(spec agent.Spec) []string {
	s := readSettings(spec)
	var env []string
	for _, source := range []gjson.Result{s.global, s.user, readJSON(filepath.Join(spec.Checkout, localSettings))} {
		for name, value := range source.Get("env").Map() {
			env = append(env, name+"="+value.String())
		}
	}
	slices.Sort(env)
	return env
}

func texts(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
