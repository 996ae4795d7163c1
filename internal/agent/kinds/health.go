package kinds

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"pawl/internal/agent"
	"pawl/internal/agent/acp"
	"pawl/internal/agent/claude"
	"pawl/internal/agent/codex"
	"pawl/internal/proc"
)

// Login says whether a CLI has credentials. Only a model call shows that they work.
type Login string

// The states of a login.
const (
	LoginUnknown Login = "unknown"
	LoginYes     Login = "yes"
	LoginNo      Login = "no"
)

// Health is what an agent's CLI says of itself.
type Health struct {
	// Version is empty if the CLI did not give one.
	Version string
	// Outdated is true if Version is older than Tested, the one that pawl is tested with.
	Outdated bool
	Tested   string
	LoggedIn Login
	// LoginCommand logs in, interactively.
	LoginCommand []string
}

// cli is what pawl knows of one maker's program.
type cli struct {
	program            []string
	npmPackage, tested string
	loginArgs          []string
	// statusArgs print the state of the login, for readStatus.
	statusArgs []string
	readStatus func(output string, exit proc.Exit) Login
	// key is a variable that logs in by itself.
	key string
}

func knownCLI(spec agent.Spec) (cli, bool) {
	switch product, program := acp.Identify(spec.Command); {
	case spec.Kind == agent.Claude:
		return cli{
			program: spec.Command, npmPackage: "@anthropic-ai/claude-code", tested: "2.1.358",
			loginArgs: []string{"auth", "login"}, statusArgs: []string{"auth", "status"},
			readStatus: claudeStatus(spec),
		}, true
	case spec.Kind == agent.Codex:
		return cli{
			program: spec.Command, npmPackage: "@openai/codex", tested: "0.177.4", key: "CODEX_API_KEY",
			loginArgs: []string{"login"}, statusArgs: []string{"login", "status"}, readStatus: codexStatus(spec),
		}, true
	case spec.Kind == agent.ACP && product == acp.Gemini:
		return cli{program: program, npmPackage: "@google/gemini-cli", tested: "0.72.0", key: "GEMINI_API_KEY"}, true
	case spec.Kind == agent.ACP && product == acp.OpenCode:
		return cli{
			program: program, npmPackage: "opencode-ai", tested: "1.19.5", loginArgs: []string{"auth", "login"},
		}, true
	}
	return cli{}, false
}

// Inspect asks a known CLI for its version and its login. It calls no model and
// reads no credentials. Any other program is left alone: it might start work.
func Inspect(ctx context.Context, spec agent.Spec, host proc.Host) Health {
	spec = withDefaultCommand(spec)
	known, ok := knownCLI(spec)
	if !ok {
		return Health{LoggedIn: LoginUnknown}
	}
	ask := func(args ...string) (string, proc.Exit) {
		output := proc.NewTail(16 << 10)
		exit, _ := proc.Run(ctx, host, proc.Command{ // a failure to start leaves an Exit that is not OK
			Args: slices.Concat(known.program, args), Env: spec.Env, Stdout: output, Timeout: 30 * time.Second,
		})
		return output.String(), exit
	}
	health := Health{
		Tested: known.tested, LoggedIn: LoginUnknown,
		LoginCommand: slices.Concat(known.program, known.loginArgs),
	}
	if output, exit := ask("--version"); exit.OK() {
		health.Version = versionIn(output)
	}
	if health.Version == "" {
		return health
	}
	health.Outdated = semver.Compare("v"+health.Version, "v"+known.tested) < 0
	switch {
	case known.key != "" && spec.Getenv(known.key) != "":
		health.LoggedIn = LoginYes
	case known.statusArgs != nil:
		health.LoggedIn = known.readStatus(ask(known.statusArgs...))
	}
	return health
}

func versionIn(output string) string {
	for word := range strings.FieldsSeq(output) {
		word = strings.TrimPrefix(word, "v")
		if strings.Contains(word, ".") && semver.IsValid("v"+word) {
			return word
		}
	}
	return ""
}

func claudeStatus(spec agent.Spec) func(string, proc.Exit) Login {
	return func(output string, _ proc.Exit) Login {
		var status struct{ LoggedIn *bool }
		switch {
		case json.Unmarshal(agent.LastObject(output), &status) != nil || status.LoggedIn == nil:
			return LoginUnknown
		case *status.LoggedIn:
			return LoginYes
		case claude.HasProjectLogin(spec):
			return LoginUnknown
		}
		return LoginNo
	}
}

// codexStatus allows for a provider of the user's own, whose login Codex's status ignores.
func codexStatus(spec agent.Spec) func(string, proc.Exit) Login {
	return func(_ string, exit proc.Exit) Login {
		switch {
		case exit.OK():
			return LoginYes
		case exit == proc.Exit{Ending: proc.Exited, Code: 1} && !codex.MayHaveOwnLogin(spec):
			return LoginNo
		}
		return LoginUnknown
	}
}
