package cleanup

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/proc"
)

// usersProgramIn reports whether a process that Spinney did not start works in a folder.
// Only Linux can tell. Windows refuses to rename such a folder.
func usersProgramIn(folder string) bool {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd") // the pattern is valid
	for _, link := range links {
		if dir, err := os.Readlink(link); err != nil || !lexical.Within(folder, dir) {
			continue
		}
		// One that is starting or ending has no environment.
		environment, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "environ"))
		if len(environment) > 0 && !bytes.Contains(environment, []byte(proc.MarkerVariable+"=")) {
			return true
		}
	}
	return false
}
