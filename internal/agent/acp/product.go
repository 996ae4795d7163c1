package acp

import (
	"path/filepath"
	"slices"
	"strings"

	"pawl/internal/agent"
)

// Product names an ACP agent that pawl knows more of than the protocol tells.
type Product string

// The products.
const (
	Other    Product = ""
	Gemini   Product = "gemini"
	OpenCode Product = "opencode"
)

// Identify recognises a product by its program or by its npm package, and
// returns the part of the command that starts it.
func Identify(command []string) (Product, []string) {
	for i, word := range command {
		switch name, _, _ := strings.Cut(filepath.Base(word), "@"); name {
		case "gemini", "gemini-cli":
			return Gemini, command[: i+1 : i+1]
		case "opencode", "opencode-ai":
			return OpenCode, command[: i+1 : i+1]
		}
		if i == 0 && !slices.Contains([]string{"npx", "bunx", "pnpm", "yarn", "npm"}, filepath.Base(word)) {
			break // the rest are some other program's arguments
		}
	}
	return Other, nil
}

type product struct {
	needs agent.Needs
	// readOnlyEnv makes an agent read-only that would ask no permission.
	readOnlyEnv []string
	// ownSettings are the ways to write the paths of its settings, where the sandbox cannot guard them.
	ownSettings []string
	// readsInstructions is true if it finds AGENTS.md and CLAUDE.md by itself.
	readsInstructions bool
}

func describe(spec agent.Spec) product {
	switch name, _ := Identify(spec.Command); name {
	case Gemini:
		return gemini(spec)
	case OpenCode:
		return openCode(spec)
	}
	// It may be any maker's, or an adapter for one.
	return product{needs: agent.Needs{Project: projectFiles(agent.ProjectFiles{
		Instructions: []string{"**/{GEMINI,QWEN,CLAUDE.local,AGENTS.override}.md", "**/.{claude,codex,gemini}/**"},
	})}}
}

// projectFiles adds the instructions that every ACP agent gets, from pawl or by itself.
func projectFiles(own agent.ProjectFiles) agent.ProjectFiles {
	own.Instructions = append(own.Instructions, "**/AGENTS.md", "**/CLAUDE.md", "**/.agents/**")
	return own
}

func gemini(spec agent.Spec) product {
	// It takes a lock beside its settings at every start, so the whole folder must be writable.
	home := spec.StatePath("GEMINI_CLI_HOME", "")
	p := product{needs: agent.Needs{
		StateDirs: []string{filepath.Join(home, ".gemini")},
		LoginEnv:  []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		BilledKey: "GEMINI_API_KEY",
		Project: projectFiles(agent.ProjectFiles{
			Instructions: []string{"**/GEMINI.md", "**/.gemini/**"},
			Settings: []string{
				".gemini", ".gemini/{settings.json,.env}", ".gemini/{hooks,policies}/**", ".geminiignore",
			},
		}),
	}}
	if spec.Getenv("GOOGLE_CLOUD_PROJECT") != "" {
		p.needs.LoginEnv = append(p.needs.LoginEnv, "GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_ACCESS_TOKEN")
	}
	for _, spelling := range []string{home, "~", "$HOME", "${HOME}"} {
		for _, name := range []string{"settings.json", "GEMINI.md", "policies", "trustedFolders.json"} {
			p.ownSettings = append(p.ownSettings, filepath.Join(spelling, ".gemini", name))
		}
	}
	return p
}

func openCode(spec agent.Spec) product {
	own := func(variable, underHome string) string {
		return filepath.Join(spec.StatePath(variable, underHome), "opencode")
	}
	return product{
		needs: agent.Needs{
			StateDirs: []string{
				own("XDG_DATA_HOME", ".local/share"), own("XDG_STATE_HOME", ".local/state"),
				own("XDG_CACHE_HOME", ".cache"),
			},
			LoginEnv: []string{
				"OPENCODE_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY",
				"GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY",
			},
			ReportsCost: true,
			Project: projectFiles(agent.ProjectFiles{
				Instructions: []string{
					"**/CONTEXT.md", "**/.opencode/{agent,command,mode,skill,tool}{,s}/**", "**/.claude/skills/**",
				},
				Settings: []string{".opencode", "{,.opencode/}opencode.json{,c}", ".opencode/plugin{,s}/**"},
			}),
		},
		readOnlyEnv:       []string{`OPENCODE_PERMISSION={"edit":"deny","bash":"deny","task":"deny"}`},
		readsInstructions: true,
	}
}
