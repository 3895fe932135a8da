package sandbox

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/proc"
)

// access is what may be done to a path.
type access int

const (
	read access = iota
	write
	hidden
	// guarded is read, for git's files inside a folder that git must be able to add to.
	guarded
	// shared is read, for the git folder behind a worktree. Git must still be able to lock its packed refs.
	shared
)

// layout gives the access to each path and all below it, unless a deeper path has its own. All else is read.
type layout map[string]access

// at returns the access that holds for a path.
func (l layout) at(path string) access {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if found, ok := l[path]; ok {
			return found
		}
	}
	return l[path]
}

// paths returns each path after those above it.
func (l layout) paths() []string { return slices.Sorted(maps.Keys(l)) }

// set gives access to a path that exists, wherever its links lead, unless a confined program could have made one of them.
func (l layout) set(path string, to access) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return
	}
	for link := filepath.Clean(path); to == write && link != filepath.Dir(link); link = filepath.Dir(link) {
		if parent, err := filepath.EvalSymlinks(filepath.Dir(link)); isLink(link) && (err != nil || l.at(parent) == write) {
			return
		}
	}
	l[resolved] = to
}

// setExactly gives access to a path that exists and holds no link.
func (l layout) setExactly(path string, to access) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && resolved == path {
		l[path] = to
	}
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&os.ModeSymlink != 0
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// pins returns the writable folders above each path that is not, which must not be renamed: the next command would find it under its new name.
func (l layout) pins() []string {
	var pins []string
	for path, to := range l {
		for dir := filepath.Dir(path); to != write && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if l.at(dir) == write {
				pins = append(pins, dir)
			}
		}
	}
	slices.Sort(pins)
	return slices.Compact(pins)
}

// layOut works out a command's access. For one path, what is set later wins.
func (p *Policy) layOut(command proc.Command, state []string) layout {
	l, user := layout{}, cmp.Or(lookUp(command.Env, "HOME"), os.Getenv("HOME"))
	l.set(user, read) // it may be inside a temp folder, as may a main checkout
	for _, dir := range slices.Concat([]string{"/tmp", "/var/tmp", lookUp(command.Env, "TMPDIR")}, caches(command.Env, user)) {
		l.set(dir, write)
	}
	for _, checkout := range p.Checkouts {
		l.set(checkout.Main, read)
	}
	for _, path := range state {
		if filepath.IsAbs(path) && filepath.Ext(path) != ".json" {
			_ = os.MkdirAll(path, 0o700) // if it cannot be made, the harness says so
		}
	}
	for _, path := range slices.Concat(state, p.Writable) {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(user, rest)
		}
		l.set(path, write)
	}
	for _, path := range p.Readable {
		l.set(path, read)
	}
	l.addCheckouts(p.Checkouts, p.ReadOnly != nil && p.ReadOnly())
	for _, path := range p.secrets(command.Env) {
		l.set(path, hidden)
	}
	if program, err := filepath.EvalSymlinks(command.Args[0]); err == nil && l.at(program) == hidden {
		l[program] = read
	}
	return l
}

// secrets returns Spinney's home, and the sockets through which a program could leave the sandbox or read the keyring.
func (p *Policy) secrets(env []string) []string {
	paths := []string{p.Home}
	// The daemon's socket has a folder of its own when the home's path is too long.
	var address client.Address
	if data, err := os.ReadFile(filepath.Join(p.Home, client.AddressFile)); err == nil && json.Unmarshal(data, &address) == nil && address.Socket != "" {
		paths = append(paths, filepath.Dir(address.Socket))
	}
	if runtime := cmp.Or(lookUp(env, "XDG_RUNTIME_DIR"), os.Getenv("XDG_RUNTIME_DIR")); runtime != "" {
		if paths = append(paths, filepath.Join(runtime, "systemd")); !p.Keyring {
			paths = append(paths, filepath.Join(runtime, "bus"))
		}
	}
	return paths
}

// toolCaches are where tools keep what they download, under the user's home. One with a program is made if that is installed.
var toolCaches = []struct{ dir, program string }{
	{".cache", "sh"}, {".npm", "npm"}, {"go/pkg", "go"}, {".cargo/registry", "cargo"}, {".cargo/git", "cargo"},
	{dir: ".cargo/.package-cache"}, {dir: ".local/share/pnpm/store"}, {dir: ".yarn/berry/cache"}, {dir: ".bun/install/cache"},
	{dir: ".m2/repository"}, {dir: ".gradle/caches"}, {dir: ".nuget/packages"}, {dir: "Library/Caches"}, {dir: "Library/pnpm/store"},
}

func caches(env []string, user string) []string {
	var dirs []string
	for _, cache := range toolCaches {
		dir := filepath.Join(user, cache.dir)
		if dirs = append(dirs, dir); cache.program == "" || !isDir(user) || isDir(dir) {
			continue
		}
		if _, err := exec.LookPath(cache.program); err == nil {
			_ = os.MkdirAll(dir, 0o700) // the tool says if it is missed
		}
	}
	for _, variable := range []string{"XDG_CACHE_HOME", "GOCACHE", "GOMODCACHE", "npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR"} {
		if dir := lookUp(env, variable); filepath.IsAbs(dir) {
			_ = os.MkdirAll(dir, 0o700)
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
