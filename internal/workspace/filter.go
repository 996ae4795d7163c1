package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pawl/internal/git"
	"pawl/internal/proc"
	"pawl/internal/safe"
)

// pawl's own git commands run outside the sandbox, in a folder that an agent writes to. A filter that they start
// there may be a script of the repository, or load one. So git is told to start pawl in its place, which runs
// the filter as it would any other command of the workspace.

const (
	filterFlag     = "--confined-filter"
	filterVariable = "PAWL_FILTER"
)

// lfsCommand matches what `git lfs install` configures. It runs nothing of the repository's, and
// stays outside the sandbox, since it needs the user's logins and writes to their .git.
var lfsCommand = regexp.MustCompile(`^git[- ]lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?$`)

// filterRules is what pawl needs to know when git starts it as a filter.
type filterRules struct {
	Place   proc.Place
	Timeout time.Duration
}

// filtersOf gives the filter commands of a git directory's config, by key.
func (p *Pool) filtersOf(ctx context.Context, gitDir string) (git.Config, error) {
	p.filtersMu.Lock()
	defer p.filtersMu.Unlock()
	if known, asked := p.filters[gitDir]; asked {
		return known, nil
	}
	listed, err := p.repo.Exec(ctx, git.Call{
		Args: []string{"config", "--list", "-z"},
		// A submodule's config may name a work tree that is gone.
		Env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + gitDir},
	})
	if err != nil {
		return nil, err
	}
	commands := git.Config{}
	for _, setting := range listed.Fields() {
		key, command, _ := strings.Cut(setting, "\n")
		if isFilterCommand(key) {
			commands[key] = command
		}
	}
	p.filters[gitDir] = commands
	return commands, nil
}

func isFilterCommand(key string) bool {
	return strings.HasPrefix(key, "filter.") && slices.Contains([]string{".clean", ".smudge", ".process"}, path.Ext(key))
}

// lendGitDir points the filters in a workspace's own config at the user's git
// directory, where the likes of git-crypt keep their keys.
func lendGitDir(settings git.Config, gitDir string) {
	for key, command := range settings {
		if isFilterCommand(key) && command != "" && !lfsCommand.MatchString(command) {
			settings[key] = literalIn(key, `export GIT_WORK_TREE="$PWD" GIT_DIR=`+quote(gitDir)) + "; " + command
		}
	}
}

// confineFilters changes a git command so that it runs nothing of the workspace's outside the sandbox.
func (v view) confineFilters(ctx context.Context, call *git.Call) error {
	w := v.workspace
	relative := func(folder string) bool { return !filepath.IsAbs(folder) }
	searched := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), relative)
	call.Env = append(call.Env, "PATH="+strings.Join(searched, ":"))

	commands, err := w.pool.filtersOf(ctx, v.gitDir)
	if err != nil {
		return err
	}
	confined := false
	for key, command := range commands {
		var replacement string
		switch {
		case command == "":
			continue
		case lfsCommand.MatchString(command):
			replacement, err = w.lfsFilter(key, command)
		default:
			replacement, err = confinedFilter(key, command)
			confined = true
		}
		if err != nil {
			return err
		}
		call.Config = append(call.Config, key+"="+replacement)
	}
	if !confined {
		return nil
	}
	env := []string{"GIT_DIR=" + v.gitDir, "GIT_WORK_TREE=" + v.dir, "GIT_INDEX_FILE=" + w.agentView().index}
	place, err := host{workspace: w, env: env, writable: []string{w.Dir}}.place()
	if err != nil {
		return err
	}
	place.Dir = v.dir
	rules, err := json.Marshal(filterRules{Place: place, Timeout: w.pool.opts.SetupTimeout})
	call.Env = append(call.Env, filterVariable+"="+string(rules))
	return err
}

// lfsFilter runs git-lfs in an empty folder, where a helper that is named by a relative path cannot be an agent's.
func (w *Workspace) lfsFilter(key, command string) (string, error) {
	empty := w.record(emptyDir)
	return literalIn(key, "cd "+quote(empty)) + " && " + command, ensureFolder(empty)
}

func confinedFilter(key, command string) (string, error) {
	self, err := os.Executable()
	replacement := literalIn(key, quote(self)+" "+filterFlag+" "+quote(command))
	if takesFileName(key) {
		replacement += " %f"
	}
	return replacement, err
}

// takesFileName reports whether git expands %f and %% in the command under a key.
func takesFileName(key string) bool { return !strings.HasSuffix(key, ".process") }

// literalIn keeps git from expanding text that is part of the command under a key.
func literalIn(key, text string) string {
	if takesFileName(key) {
		return strings.ReplaceAll(text, "%", "%%")
	}
	return text
}

// quote makes one shell word of any text, the way git does for %f.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Init must follow proc.Init in main and in TestMain. If git started this
// process in place of a filter, it runs that filter and never returns.
func Init() {
	if len(os.Args) < 3 || os.Args[1] != filterFlag {
		return
	}
	command := os.Args[2]
	if len(os.Args) > 3 {
		command = strings.NewReplacer("%%", "%", "%f", quote(os.Args[3])).Replace(command)
	}
	if err := runFilter(command); err != nil {
		fmt.Fprintf(os.Stderr, "%s`%s`: %v\n", filterFailed, os.Args[2], err)
		os.Exit(1)
	}
	os.Exit(0)
}

// filterFailed starts the line that tells of a failure.
const filterFailed = "a git filter failed in a workspace, where it is confined as a check is: "

func runFilter(command string) (err error) {
	var rules filterRules
	if err := json.Unmarshal([]byte(os.Getenv(filterVariable)), &rules); err != nil {
		return fmt.Errorf("%s: %w", filterVariable, err)
	}
	scratch, err := os.MkdirTemp("", "pawl-filter-")
	if err != nil {
		return err
	}
	supervisor := proc.NewSupervisor(filepath.Join(scratch, "warden"))
	defer func() { err = errors.Join(err, supervisor.Close(), os.RemoveAll(scratch)) }()
	exit, err := proc.Run(context.Background(), supervisor.Host(rules.Place), proc.Command{
		Args:  []string{"sh", "-c", command},
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Timeout: rules.Timeout,
	})
	switch {
	case err != nil || exit.OK():
		return err
	case exit.Ending == proc.Exited:
		return fmt.Errorf("exit status %d", exit.Code)
	}
	return errors.New(string(exit.Ending))
}

// tellFilterFailures passes on what git passes over: it takes a file as it is if the filter is not required.
func (p *Pool) tellFilterFailures(stderr string) {
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, filterFailed) {
			p.notify(safe.Line(strings.TrimSpace(line)))
		}
	}
}
