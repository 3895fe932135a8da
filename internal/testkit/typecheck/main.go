// Typecheck checks the packages that its arguments name, and their imports, for the platform in GOOS and GOARCH.
// It reads source and compiles nothing, which takes seconds where a cross-compile takes minutes.
package main

import (
	"fmt"
	"os"

	"golang.org/x/tools/go/packages"
)

func main() {
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo}, os.Args[1:]...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	if err != nil || packages.PrintErrors(loaded) > 0 {
		os.Exit(1)
	}
}
