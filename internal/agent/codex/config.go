package codex

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"pawl/internal/agent"
)

// config is the part of Codex's settings that pawl must know.
type config struct {
	SQLiteHome    string   `toml:"sqlite_home"`
	LoginStore    string   `toml:"cli_auth_credentials_store"`
	FallbackNames []string `toml:"project_doc_fallback_filenames"`
	Providers     map[string]struct {
		EnvKey string `toml:"env_key"`
		// EnvHeaders gives, for each header, the variable that holds its value.
		EnvHeaders map[string]string `toml:"env_http_headers"`
	} `toml:"model_providers"`
	Provider string `toml:"model_provider"`
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	} `toml:"projects"`
}

// stateFolders and stateFiles are the parts of Codex's home that it writes as it works.
// It rewrites auth.json in place when it refreshes a login.
var (
	stateFolders = []string{".tmp", "cache", "log", "sessions", "shell_snapshots", "thread-writer-locks", "tmp"}
	stateFiles   = []string{".credentials.json", "auth.json", "history.jsonl", "installation_id", "models_cache.json"}
)

func home(spec agent.Spec) string { return spec.StatePath("CODEX_HOME", ".codex") }

// readConfig reads the user's settings, and then those among the agent's own
// arguments. What cannot be read is left for Codex to report.
func readConfig(spec agent.Spec) config {
	var c config
	args := slices.Concat(spec.Command, spec.Args)
	_, _ = toml.DecodeFile(filepath.Join(home(spec), "config.toml"), &c)
	for i := 1; i < len(args); i++ {
		switch args[i-1] {
		case "-p", "--profile":
			_, _ = toml.DecodeFile(filepath.Join(home(spec), args[i]+".config.toml"), &c)
		case "-c", "--config":
			if _, err := toml.Decode(args[i], &c); err != nil { // Codex takes a bare value as a string
				key, value, _ := strings.Cut(args[i], "=")
				_, _ = toml.Decode(key+"="+strconv.Quote(value), &c)
			}
		}
	}
	return c
}

// databases is the folder for Codex's SQLite files. By default they lie beside
// config.toml, where the sandbox could not grant the one without the other.
func (c config) databases(spec agent.Spec) string {
	return cmp.Or(c.SQLiteHome, spec.Getenv("CODEX_SQLITE_HOME"), filepath.Join(home(spec), "pawl"))
}

// fallbackNames are read in a folder that has no AGENTS.md.
func (c config) fallbackNames() []string { return append(slices.Clip(c.FallbackNames), "CLAUDE.md") }

// flags make Codex treat the workspace as it treats the checkout.
func (c config) flags(spec agent.Spec, call agent.Call) []string {
	names := c.fallbackNames()
	for i, name := range names {
		names[i] = strconv.Quote(name)
	}
	flags := []string{"-c", "project_doc_fallback_filenames=[" + strings.Join(names, ",") + "]"}
	if level := c.Projects[spec.Checkout].TrustLevel; level != "" {
		flags = append(flags, "-c", fmt.Sprintf("projects={%q={trust_level=%q}}", call.Root(), level))
	}
	return flags
}

// Needs implements agent.Agent. Codex reports tokens and no cost.
func (c cli) Needs() agent.Needs {
	settings := readConfig(c.spec)
	needs := agent.Needs{
		StateDirs: []string{settings.databases(c.spec)},
		LoginEnv:  []string{"CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "OPENAI_API_KEY"},
		BilledKey: "CODEX_API_KEY",
		Project: agent.ProjectFiles{
			Instructions: []string{"**/AGENTS.md", "**/AGENTS.override.md", "**/.agents/**", "**/.codex/**"},
			Settings:     []string{".codex", ".codex/{config.toml,hooks.json}", ".codex/{hooks,rules}/**"},
		},
	}
	for _, name := range stateFolders {
		needs.StateDirs = append(needs.StateDirs, filepath.Join(home(c.spec), name))
	}
	for _, name := range stateFiles {
		needs.StateFiles = append(needs.StateFiles, filepath.Join(home(c.spec), name))
	}
	if settings.LoginStore == "keyring" || settings.LoginStore == "auto" {
		needs.StateFiles = append(needs.StateFiles, c.spec.Keychains())
	}
	for _, name := range settings.fallbackNames() {
		needs.Project.Instructions = append(needs.Project.Instructions, "**/"+name)
	}
	provider := settings.Providers[settings.Provider]
	needs.LoginEnv = slices.AppendSeq(needs.LoginEnv, maps.Values(provider.EnvHeaders))
	if provider.EnvKey != "" {
		needs.LoginEnv = append(needs.LoginEnv, provider.EnvKey)
	}
	return needs
}

// MayHaveOwnLogin reports whether Codex may work without `codex login`: its
// provider's key is set, or it has a provider of the user's that names no key.
func MayHaveOwnLogin(spec agent.Spec) bool {
	settings := readConfig(spec)
	key := settings.Providers[settings.Provider].EnvKey
	if key == "" && settings.Provider != "" && settings.Provider != "openai" {
		return true
	}
	return spec.Getenv(cmp.Or(key, "OPENAI_API_KEY")) != ""
}

// makeInstallationID leaves the file that Codex fills at its first start, and could not make in the sandbox.
func makeInstallationID(spec agent.Spec) error {
	file, err := os.OpenFile(filepath.Join(home(spec), "installation_id"), os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
