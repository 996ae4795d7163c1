// Command manual writes pawl's man pages and shell completions into a folder,
// for a release. It is a program of its own so that pawl does not link the generator.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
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
	root.DisableAutoGenTag, root.Long = true, root.Long+overview(root)
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "pawl", Manual: "pawl manual"}, pages),
		root.GenBashCompletionFileV2(filepath.Join(completions, "pawl.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_pawl")),
		root.GenFishCompletionFile(filepath.Join(completions, "pawl.fish"), true),
	)
}

// overview lists the commands in Markdown, by the groups that help has.
func overview(root *cobra.Command) string {
	var text strings.Builder
	text.WriteString("\n\n# COMMANDS\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&text, "\n### %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && cmd.IsAvailableCommand() {
				fmt.Fprintf(&text, "\n**%s**\n: %s\n", cmd.Use, cmd.Short)
			}
		}
	}
	return text.String()
}
