package sandbox

import (
	"fmt"
	"path/filepath"
	"strings"
)

// seatbeltBase forbids writes but to devices, and the ways to have the system start a program outside the sandbox.
const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
(allow file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/C/"))
(deny appleevent-send)
(deny lsopen)
(deny job-creation)
`

var profileEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// seatbeltProfile relies on the last rule that matches winning.
func seatbeltProfile(l layout) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	rule := func(format, path string) { fmt.Fprintf(&profile, format+"\n", `"`+profileEscaper.Replace(path)+`"`) }
	for _, path := range l.paths() {
		switch l[path] {
		case write:
			rule("(allow file-read* file-write* (subpath %s))", path)
		case hidden:
			rule("(deny file-read* file-write* (subpath %s))", path)
			rule("(deny network-outbound (remote unix-socket (subpath %s)))", path)
		default:
			rule("(allow file-read* (subpath %s))", path)
			rule("(deny file-write* (subpath %s))", path)
		}
		if l[path] == shared {
			rule("(allow file-write* (literal %s))", filepath.Join(path, "packed-refs.lock"))
		}
		// A program must be able to walk down to what it may read.
		for dir := filepath.Dir(path); l[path] != hidden && l.at(dir) == hidden; dir = filepath.Dir(dir) {
			rule("(allow file-read-metadata (literal %s))", dir)
		}
	}
	for _, pin := range l.pins() {
		rule("(deny file-write-unlink (literal %s))", pin)
	}
	return profile.String()
}
