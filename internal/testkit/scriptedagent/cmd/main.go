// Command cmd is the scripted ACP agent as a program, for tests that cannot re-execute themselves.
package main

import (
	"os"

	"github.com/spinney-app/spinney/internal/testkit/scriptedagent"
)

func main() { os.Exit(scriptedagent.Main(os.Args[1:])) }
