// Command manual writes pawl's man pages and shell completions into a folder,
// for a release. It is a program of its own so that pawl does not link the generator.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"pawl/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// write dates the pages by SOURCE_DATE_EPOCH, where that is set.
func write(dir string) error {
	pages, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	// A page of a command that has since gone must not be shipped.
	if err := errors.Join(os.RemoveAll(pages), os.MkdirAll(pages, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "pawl", Manual: "pawl manual"}, pages),
		root.GenBashCompletionFileV2(filepath.Join(completions, "pawl.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_pawl")),
		root.GenFishCompletionFile(filepath.Join(completions, "pawl.fish"), true),
	)
}
