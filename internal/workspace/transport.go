package workspace

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"pawl/internal/git"
	"pawl/internal/safe"
)

// pawl's own git commands run outside the sandbox with a workspace as their folder, and may fetch there: the files
// that a partial clone lacks, or those of Git LFS. An SSH command or credential helper that is given by a relative
// path would then be the agent's copy. So each is made to start in the user's checkout, as it does for the user.

// transportEnv gives the variables that start git's programs for reaching a remote in the user's checkout.
func transportEnv(ctx context.Context, repo *git.Repo) ([]string, error) {
	listed, err := repo.Exec(ctx, git.Call{Args: []string{"config", "--list", "-z"}})
	if err != nil {
		return nil, err
	}
	enter := fmt.Sprintf("cd %s || exit; unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; ",
		safe.Word(configuredPath(repo, ".")))
	program := func(name string) string {
		if strings.Contains(name, "/") {
			return configuredPath(repo, name)
		}
		return name
	}

	// Settings go by the environment, since a helper's command may hold a password.
	var env []string
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // unset is 0
	set := func(key, value string) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key))
		env = append(env, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	set("credential.helper", "") // which drops the helpers that came before
	for _, setting := range listed.Fields() {
		switch key, value, _ := strings.Cut(setting, "\n"); {
		case key == "core.sshcommand" && value != "":
			set(key, enter+value)
		case key == "core.askpass":
			set(key, program(value))
		case !strings.HasPrefix(key, "credential.") || !strings.HasSuffix(key, ".helper"):
		case value == "":
			set(key, "")
		default:
			set(key, "!"+enter+helperCommand(value))
		}
	}
	env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count))

	if command := os.Getenv("GIT_SSH_COMMAND"); command != "" {
		env = append(env, "GIT_SSH_COMMAND="+enter+command)
	}
	for _, variable := range []string{"GIT_SSH", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_PROXY_COMMAND"} {
		if name := os.Getenv(variable); name != "" {
			env = append(env, variable+"="+program(name))
		}
	}
	return env, nil
}

// helperCommand gives the shell command that git makes of a credential helper's setting.
func helperCommand(helper string) string {
	if command, isShell := strings.CutPrefix(helper, "!"); isShell || strings.HasPrefix(helper, "/") {
		return command
	}
	return "git credential-" + helper
}
