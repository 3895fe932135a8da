// Command spinney is Spinney's command line and its daemon.
package main

import (
	"os"

	"github.com/spinney-app/spinney/internal/cli"
)

func main() { os.Exit(cli.Main()) }
