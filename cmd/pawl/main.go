// Command pawl turns a plan into reviewed, verified commits by driving coding agents.
package main

import (
	"os"

	"pawl/internal/cli"
)

func main() { os.Exit(cli.Main()) }
