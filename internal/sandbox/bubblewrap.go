package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/spinney-app/spinney/internal/lexical"
)

// bubblewrap prefers the system's copy, which an AppArmor profile may be for. It is empty if there is none.
var bubblewrap = sync.OnceValue(func() string {
	for _, name := range []string{"/usr/bin/bwrap", "bwrap"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
})

// bubblewrapArgs leaves process IDs as they are, so that one command can end what another started. The
// user namespace is what closes other processes' memory, environment and files under /proc.
func bubblewrapArgs(l layout, dir string) []string {
	args := []string{bubblewrap(), "--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	if os.Geteuid() == 0 {
		// Root needs the second to start a sandbox of its own, and needs none to change the kernel's settings.
		args = append(args, "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_SETFCAP", "--ro-bind", "/proc/sys", "/proc/sys")
	}
	pinned := map[string]bool{}
	for _, pin := range l.pins() {
		l[pin], pinned[pin] = write, true
	}
	var seal []string
	for _, path := range l.paths() {
		switch to, above := l[path], l.at(filepath.Dir(path)); {
		case to == write && lexical.Within("/dev", path):
			args = append(args, "--dev-bind", path, path)
		case to == write && (above != write || pinned[path] || path == "/"):
			args = append(args, "--bind", path, path)
		case to == hidden && isDir(path):
			args, seal = append(args, "--tmpfs", path), append(seal, "--remount-ro", path)
		case to == hidden:
			args = append(args, "--ro-bind", os.DevNull, path)
		case to == shared:
			args, seal = append(args, shareGitDir(path)...), append(seal, "--remount-ro", path)
		case to != write && (above == write || above == hidden):
			args = append(args, "--ro-bind", path, path)
		}
	}
	return append(append(args, seal...), "--chdir", dir, "--")
}

// lockLinkDepth is how many links git follows to find where a file's lock goes.
const lockLinkDepth = 5

// shareGitDir shows a git folder read-only, except that packed-refs can be locked. Git does that to delete any ref, even
// CHERRY_PICK_HEAD at the end of a rebase, and making the folder writable would let an agent add files to it that steer git.
//
// So the folder is rebuilt in memory. Its files are links to the real ones, since a mount would go on showing one that git has
// replaced. The link for packed-refs is so long that its lock lands in a scratch folder, where a new version cannot be written.
func shareGitDir(dir string) []string {
	original, scratch := filepath.Join(dir, "sandbox-original"), filepath.Join(dir, "sandbox-scratch")
	args := []string{"--tmpfs", dir, "--ro-bind", dir, original, "--tmpfs", scratch}
	entries, _ := os.ReadDir(dir) // if it cannot be read, neither can it be mounted
	for _, entry := range entries {
		switch path := filepath.Join(dir, entry.Name()); {
		case entry.IsDir():
			args = append(args, "--ro-bind-try", path, path)
		case entry.Name() != "packed-refs" && filepath.Ext(path) != ".lock":
			args = append(args, "--symlink", filepath.Join(original, entry.Name()), path)
		}
	}
	link := filepath.Join(dir, "packed-refs")
	for i := range lockLinkDepth {
		next := filepath.Join(scratch, "read-only-packed-refs-"+strconv.Itoa(i))
		args, link = append(args, "--symlink", next, link), next
	}
	return append(args, "--symlink", filepath.Join(original, "packed-refs"), link, "--dir", link+".new")
}
