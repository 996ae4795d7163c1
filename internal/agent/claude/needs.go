package claude

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"pawl/internal/agent"
)

const (
	sharedSettings = ".claude/settings.json"
	localSettings  = ".claude/settings.local.json"
)

var projectFiles = agent.ProjectFiles{
	Instructions: []string{"**/CLAUDE.md", "**/CLAUDE.local.md", "**/AGENTS.md", "**/.claude/**"},
	Settings:     []string{".claude", sharedSettings, localSettings, ".claude/hooks/**", ".mcp.json"},
}

// stateFolders are the parts of the config folder that the CLI writes as it works.
var stateFolders = []string{
	"backups", "cache", "debug", "file-history", "plans", "plugins/data", "projects", "rm-guard", "session-env",
	"sessions", "shell-snapshots", "state", "tasks", "telemetry",
}

// cloud is a provider other than Anthropic's own API.
type cloud struct {
	// switches are the variables that turn it on.
	switches []string
	loginEnv []string
	// caches are where its login keeps what it has refreshed, from the home folder.
	caches []string
}

var clouds = []cloud{
	{
		switches: []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_ANTHROPIC_AWS"},
		loginEnv: []string{
			"ANTHROPIC_AWS_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN",
			"AWS_BEARER_TOKEN_BEDROCK", "AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
			"AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
			"AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
		},
		caches: []string{".aws/sso/cache", ".aws/cli/cache", ".aws/login/cache"},
	},
	{
		switches: []string{"CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD"},
		loginEnv: []string{"GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_AUTH_ACCESS_TOKEN", "CLOUDSDK_PROXY_PASSWORD"},
	},
	{
		switches: []string{"CLAUDE_CODE_USE_FOUNDRY"},
		loginEnv: []string{
			"ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_FOUNDRY_AUTH_TOKEN", "AZURE_CLIENT_SECRET", "AZURE_PASSWORD",
			"AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_TOKEN_CREDENTIALS",
		},
		caches: []string{".azure"},
	},
}

// shellVariable finds $NAME and ${NAME}.
var shellVariable = regexp.MustCompile(`\$\{?([A-Za-z_]\w*)`)

// Needs implements agent.Agent.
func (c cli) Needs() agent.Needs {
	s := readSettings(c.spec)
	needs := agent.Needs{
		StateDirs: s.stateDirs(),
		LoginEnv: []string{
			"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "ANTHROPIC_IDENTITY_TOKEN",
			"ANTHROPIC_IDENTITY_TOKEN_FILE", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
			"CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", "CLAUDE_CODE_API_KEY_HELPER_TTL_MS",
		},
		BilledKey:   "ANTHROPIC_API_KEY",
		ReportsCost: true,
		Project:     projectFiles,
	}
	if s.global.Get("oauthAccount").Exists() {
		needs.StateFiles = append(needs.StateFiles, c.spec.Keychains())
	}
	// Cloud credentials open far more than a model, so they pass only when in use.
	for _, cloud := range clouds {
		if !s.switchedOn(cloud.switches...) {
			continue
		}
		needs.LoginEnv = append(needs.LoginEnv, cloud.loginEnv...)
		for _, cache := range cloud.caches {
			needs.StateFiles = append(needs.StateFiles, filepath.Join(c.spec.Getenv("HOME"), cache))
		}
	}
	for _, setting := range []string{"apiKeyHelper", "awsCredentialExport"} {
		command := s.text(setting)
		if command == "" {
			continue
		}
		needs.LoginHelpers = append(needs.LoginHelpers, agent.LoginHelper{Setting: setting, Command: command})
		for _, match := range shellVariable.FindAllStringSubmatch(command, -1) {
			needs.LoginEnv = append(needs.LoginEnv, match[1])
		}
	}
	return needs
}

// HasProjectLogin reports whether the checkout's own settings may log Claude Code
// in, which `claude auth status` does not see from another folder.
func HasProjectLogin(spec agent.Spec) bool {
	paths := []string{"apiKeyHelper"}
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		paths = append(paths, "env."+name)
	}
	for _, cloud := range clouds {
		for _, name := range cloud.switches {
			paths = append(paths, "env."+name)
		}
	}
	for _, source := range projectSettings(filepath.Join(spec.Checkout, spec.Folder)) {
		if slices.ContainsFunc(paths, func(path string) bool { return source.Get(path).String() != "" }) {
			return true
		}
	}
	return false
}

// stateDirs leaves out the user's settings and programs where it can. A stored
// login is refreshed through new files beside them, and so opens the whole folder.
func (s settings) stateDirs() []string {
	config := configDir(s.spec)
	if s.storesLogin() {
		return []string{config}
	}
	dirs := make([]string, len(stateFolders))
	for i, name := range stateFolders {
		dirs[i] = filepath.Join(config, name)
	}
	return dirs
}

func (s settings) storesLogin() bool {
	if _, err := os.Stat(filepath.Join(configDir(s.spec), ".credentials.json")); err == nil {
		return true
	}
	// On macOS the login is in the keychain, and only its lock is in the folder.
	return runtime.GOOS == "darwin" && s.global.Get("oauthAccount").Exists()
}
