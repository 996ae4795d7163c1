package workspace

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"pawl/internal/git"
)

// inheritance is what a workspace takes over from the user's repository.
type inheritance struct {
	// transport is what transportEnv gave.
	transport    []string
	config       string
	globalIgnore string
	localIgnore  string
	attributes   string
	hooksDir     string
	sparse       sparseness
}

func inherit(ctx context.Context, repo *git.Repo) (*inheritance, error) {
	config, err := repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	sparse, err := readSparseness(ctx, repo)
	if err != nil {
		return nil, err
	}
	partial, err := partialSettings(ctx, repo, config)
	if err != nil {
		return nil, err
	}
	settings := workspaceSettings(repo.ObjectFormat, config)
	maps.Copy(settings, partial)
	lendGitDir(settings, repo.OwnDir())
	settings["core.sparsecheckout"] = strconv.FormatBool(sparse.applies())
	in := &inheritance{config: configText(settings), hooksDir: filepath.Join(repo.Dir, "hooks"), sparse: sparse}
	if hooks := config["core.hookspath"]; hooks != "" {
		in.hooksDir = configuredPath(repo, hooks)
	}
	if in.transport, err = transportEnv(ctx, repo); err != nil {
		return nil, err
	}
	// As git does, pass over a global ignore file that cannot be read.
	in.globalIgnore, _ = readOptional(globalIgnoreFile(repo, config))
	var ignoreErr error
	in.localIgnore, ignoreErr = readOptional(filepath.Join(repo.Dir, "info", "exclude"))
	in.attributes, err = readOptional(filepath.Join(repo.Dir, "info", "attributes"))
	return in, errors.Join(ignoreErr, err)
}

func globalIgnoreFile(repo *git.Repo, config git.Config) string {
	if name, ok := config["core.excludesfile"]; ok {
		return configuredPath(repo, name)
	}
	if base := os.Getenv("XDG_CONFIG_HOME"); base != "" {
		return filepath.Join(base, "git", "ignore")
	}
	return configuredPath(repo, "~/.config/git/ignore")
}

// configuredPath reads a path setting as git does in the user's checkout.
func configuredPath(repo *git.Repo, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	switch {
	case filepath.IsAbs(name):
		return name
	case repo.Root == "":
		return filepath.Join(repo.Dir, name)
	}
	return filepath.Join(repo.Root, name)
}

// inherited reports whether a setting says who commits, or how files map to objects.
func inherited(key string) bool {
	switch key {
	case "user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.symlinks",
		"core.ignorecase", "core.precomposeunicode", "core.attributesfile", "core.sparsecheckoutcone":
		return true
	}
	return strings.HasPrefix(key, "filter.")
}

func workspaceSettings(objectFormat string, user git.Config) git.Config {
	settings := git.Config{
		"core.repositoryformatversion": "0", "core.bare": "false", "core.hookspath": ".git/hooks",
		"core.fsmonitor": "false", "core.splitindex": "false",
		"commit.gpgsign": "false", "tag.gpgsign": "false", "gc.auto": "0", "maintenance.auto": "false",
	}
	if objectFormat != "sha1" {
		settings["core.repositoryformatversion"], settings["extensions.objectformat"] = "1", objectFormat
	}
	for key, value := range user {
		if inherited(key) {
			settings[key] = value
		}
	}
	return settings
}

func configText(settings git.Config) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		dot := strings.LastIndexByte(key, '.')
		section, subsection, nested := strings.Cut(key[:dot], ".")
		if nested {
			section += ` "` + escape.Replace(subsection) + `"`
		}
		text.WriteString("[" + section + "] " + key[dot+1:] + ` = "` + escape.Replace(settings[key]) + "\"\n")
	}
	return text.String()
}
