package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pawl/internal/config"
	"pawl/internal/git"
)

// Create makes the demo's repository in a new folder under parent, and gives
// its path. Its workspaces lie beside it, so removing that folder removes all.
func Create(ctx context.Context, parent string) (string, error) {
	top, err := os.MkdirTemp(parent, "pawl-demo-")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(top, "project")
	if err := os.CopyFS(dir, Files()); err != nil {
		return "", err
	}
	settings, err := os.OpenFile(filepath.Join(dir, config.FileName), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(settings, "workspaces: %q\n", filepath.Join(top, "workspaces"))
	if err = errors.Join(err, settings.Close()); err != nil {
		return "", err
	}
	return dir, git.CreateScratch(ctx, dir, "Plan the project")
}
