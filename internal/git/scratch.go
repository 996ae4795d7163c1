package git

import (
	"context"
	"os"
)

// CreateScratch makes a repository of a folder and commits its files. It has
// an identity of its own, and none of the user's hooks, signing or filters.
func CreateScratch(ctx context.Context, dir, subject string) error {
	scratch := &Repo{Root: dir}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"config", "user.name", "pawl"},
		{"config", "user.email", "pawl@localhost"},
		{"config", "commit.gpgsign", "false"},
		{"config", "core.hooksPath", os.DevNull},
		{"config", "core.autocrlf", "false"},
		{"config", "core.excludesFile", os.DevNull},
		{"add", "--all"},
		{"commit", "--quiet", "--allow-empty", "--message", subject},
	} {
		if _, err := scratch.Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
