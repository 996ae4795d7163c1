package workspace

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"pawl/internal/git"
	"pawl/internal/gitid"
	"pawl/internal/proc"
	"pawl/internal/safe"
	"pawl/internal/sandbox"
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

// commandWord finds the parts of a command that could be a file's name without its ending.
var commandWord = regexp.MustCompile(`[\pL\pN_-]+`)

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
	maps.DeleteFunc(commands, func(_, command string) bool { return command == "" }) // which turns a filter off
	p.filters[gitDir] = commands
	return commands, nil
}

func isFilterCommand(key string) bool {
	commands := []string{".clean", ".smudge", ".process"}
	return strings.HasPrefix(key, "filter.") && slices.Contains(commands, path.Ext(key))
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
	others := git.Config{}
	for key, command := range commands {
		if !lfsCommand.MatchString(command) {
			others[key] = command
			continue
		}
		// In an empty folder, a helper that git-lfs starts by a relative path cannot be an agent's.
		empty := w.record(emptyDir)
		if err := ensureFolder(empty); err != nil {
			return err
		}
		call.Config = append(call.Config, key+"="+literalIn(key, "cd "+quote(empty))+" && "+command)
	}
	if len(others) == 0 {
		return nil
	}
	env := []string{"GIT_DIR=" + v.gitDir, "GIT_WORK_TREE=" + v.dir, "GIT_INDEX_FILE=" + w.agentView().index}
	place, err := host{workspace: w, env: env, writable: []string{w.Dir}, atRoot: true}.place()
	if err != nil {
		return err
	}
	place.Dir = v.dir
	return w.pool.confine(call, others, place)
}

// FastForward is git.Repo's, but confines the filters that name a file
// which it changes: git would run an agent's version for the files that follow.
func (p *Pool) FastForward(ctx context.Context, from, to gitid.Rev) error {
	commands, err := p.filtersOf(ctx, p.repo.OwnDir())
	if err != nil {
		return err
	}
	changes, err := p.repo.Diff(ctx, from.Tree, to.Tree)
	if err != nil {
		return err
	}
	changed := map[string]bool{}
	for _, change := range changes {
		stem, _, _ := strings.Cut(strings.TrimPrefix(path.Base(change.Path), "."), ".")
		changed[stem] = true
	}
	edited := maps.Clone(commands)
	maps.DeleteFunc(edited, func(_, command string) bool {
		isChanged := func(word string) bool { return changed[word] }
		words := commandWord.FindAllString(command, -1)
		return lfsCommand.MatchString(command) || !slices.ContainsFunc(words, isChanged)
	})
	place := proc.Place{Dir: p.repo.Root, Env: append(slices.Clip(p.opts.Env), Mark(p.repo.Dir))}
	if p.opts.Confine {
		place.Sandbox = &sandbox.Rules{Writable: p.opts.Writable, ReadOnly: p.opts.ReadOnly}
	}
	var call git.Call
	if err := p.confine(&call, edited, place); err != nil {
		return err
	}
	out, err := p.repo.FastForward(ctx, to.Commit, call)
	if err == nil {
		p.tellFilterFailures(out.Stderr)
	}
	return err
}

// confine makes a git command run these filters in place.
func (p *Pool) confine(call *git.Call, filters git.Config, place proc.Place) error {
	if len(filters) == 0 {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for key, command := range filters {
		replacement := literalIn(key, quote(self)+" "+filterFlag+" "+quote(command))
		if takesFileName(key) {
			replacement += " %f"
		}
		call.Config = append(call.Config, key+"="+replacement)
	}
	rules, err := json.Marshal(filterRules{Place: place, Timeout: p.opts.SetupTimeout})
	call.Env = append(call.Env, filterVariable+"="+string(rules))
	return err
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

// tellFilterFailures tells the user of failed filters. git ignores the failure of one that is not marked required.
func (p *Pool) tellFilterFailures(stderr string) {
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, filterFailed) {
			p.notify(safe.Line(strings.TrimSpace(line)))
		}
	}
}
