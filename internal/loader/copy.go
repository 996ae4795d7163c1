package loader

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"pawl/internal/config"
	"pawl/internal/gitid"
	"pawl/internal/plan"
	"pawl/internal/project"
	"pawl/internal/redact"
	"pawl/internal/source"
	"pawl/internal/source/planfile"
)

// This file is about plans that no commit holds: those outside the repository, and those that git ignores. A run keeps
// a copy of such a plan in its record, and only the ledger knows its progress.

// LoadCopy checks a copy of a plan against the settings, for the project in fsys. The error is a plan.Problems.
func LoadCopy(fsys fs.FS, copied *plan.Plan, cfg *config.Config) (*Loaded, error) {
	return LoadWith(fsys, copied.Path, source.Options{Copy: copied}, cfg)
}

// TakeCopy reads a plan that no commit can hold. For any other plan it gives nil and no problems.
func TakeCopy(ctx context.Context, p *project.Project, planPath, tag string) (*plan.Plan, plan.Problems) {
	outside := path.IsAbs(planPath)
	isHidden := func(name string) bool { return outside || p.Repo.IgnoresAll(ctx, name) }
	fsys, name := locate(p, planPath)
	if !outside && (source.IsInline(name) || !planfile.Exists(fsys, name) || !p.Repo.IgnoresAll(ctx, name)) {
		return nil, nil
	}
	secrets, err := p.Secrets(ctx, gitid.Rev{})
	if err != nil {
		return nil, planfile.Unreadable(planPath, err)
	}
	// Secrets go before the text is read, since a title becomes an id, and that stands in commit messages.
	redacted := secrets.Redactor.Files(fsys)
	original, problems := source.Load(redacted, name, source.Options{Tag: tag})
	if asWritten, _ := source.Load(fsys, name, source.Options{Tag: tag}); asWritten != nil {
		for _, t := range asWritten.Tasks {
			if err := refuseSecretIn(t.Checks, secrets.Redactor); err != nil {
				problems = append(problems, plan.Errorf(t.File, t.Line, "", "%v", err))
			}
		}
	}
	if outside {
		dir := path.Dir(name) + "/"
		rooted := strings.NewReplacer(" "+dir, " /"+dir, " '"+dir, " '/"+dir)
		for i := range problems {
			problems[i].File = "/" + problems[i].File
			problems[i].Message = rooted.Replace(problems[i].Message)
		}
	}
	if original == nil {
		return nil, problems
	}
	copied := source.CopyOf(redacted, original, isHidden)
	if outside {
		copied.Path = "/" + copied.Path
		for i := range copied.Tasks {
			t := &copied.Tasks[i]
			t.Body = strings.ReplaceAll(t.Body, t.File, path.Base(t.File))
			t.File = "/" + t.File
		}
	}
	return copied, problems
}

// refuseSecretIn is for checks that no commit holds. They run as they are written, and so are recorded and reported.
func refuseSecretIn(checks []string, redactor *redact.Redactor) error {
	names := redactor.NamesIn(strings.Join(checks, "\n"))
	if len(names) == 0 {
		return nil
	}
	return project.Refuse("a check holds the value of %s, which the run's record would keep; have it read a variable "+
		"that `env.pass` lists, as in '$NAME', or a file that `copy` lists", names[0])
}

// locate gives the files that hold a plan outside the repository or in the checkout, and its name among them.
func locate(p *project.Project, planPath string) (fs.FS, string) {
	if path.IsAbs(planPath) {
		return os.DirFS("/"), path.Join(".", planPath)
	}
	return p.Checkout(), planPath
}

// pathOf follows the links in a path from the repository's root, and makes it absolute if it then leads outside.
func pathOf(p *project.Project, fromRoot string) string {
	if path.IsAbs(fromRoot) {
		return path.Clean(fromRoot)
	}
	return p.FromRoot(filepath.Join(p.Repo.Root, fromRoot))
}
