package repoconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/jsonc"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxWarnings = 50

// Found is all the configuration that was read, approved or not and for whichever harness. Select narrows it to what may be used.
type Found struct {
	all      AgentConfig
	grants   []Grant
	Warnings []string
	// Lifted are the earlier limits that the files no longer impose.
	Lifted []Limit
}

// place is a folder that holds configuration: one of a checkout, or the user's home.
type place struct {
	dir, main      string
	primary, above bool
	// from is where its files are looked for, in order. A worktree lacks the files that git ignores, so the main checkout comes second.
	from []string
}

// reader reads files without letting a repository's links and imports lead out of it.
type reader struct {
	home, workingDir string
	places           []place
	// bounds are the tops of the checkouts, with links resolved.
	bounds []string
	// limits hides files from links and imports.
	limits AgentConfig
}

// loading is one pass over some places.
type loading struct {
	*reader
	Found
	seen map[string]bool
}

// Load reads the configuration of some checkouts and of the user's home, which may be empty. It looks only in known places,
// so its cost does not grow with the repository. What cannot be used becomes a warning, and the rest is kept.
// Earlier limits stay in force, whatever the files now say.
func Load(checkouts []api.Checkout, home string, earlier ...Limit) Found {
	l := newReader(checkouts, home).begin()
	for _, p := range l.places {
		l.loadIgnores(p)
		l.loadPermissions(p)
		l.loadHooks(p)
		l.loadServers(p)
		l.loadHarnessFiles(p)
		l.loadEnvironment(p)
	}
	l.all.reader = l.reader
	l.keep(earlier)
	l.limits = AgentConfig{Ignores: l.all.Ignores, Permissions: l.all.Permissions}
	for _, p := range l.places {
		l.loadRules(p)
	}
	for _, p := range l.nearestFirst() {
		l.loadSkills(p)
	}
	return l.Found
}

func newReader(checkouts []api.Checkout, home string) *reader {
	r := &reader{home: home, workingDir: checkouts[0].Path}
	if home != "" {
		r.places = []place{{from: []string{home}, primary: true}}
	}
	for i, checkout := range checkouts {
		// A root that is a subfolder also follows its repository.
		var chain []place
		top, err := git.FindTop(checkout.Path)
		for dir, main := checkout.Path, checkout.Root; ; dir, main = filepath.Dir(dir), filepath.Dir(main) {
			chain = append(chain, place{dir: dir, main: main, primary: i == 0, above: dir != checkout.Path, from: slices.Compact([]string{dir, main})})
			if err != nil || checkout.NotIsolated || dir == top || !lexical.Within(top, filepath.Dir(dir)) {
				r.bounds = append(r.bounds, resolved(dir), resolved(main))
				break
			}
		}
		for _, p := range slices.Backward(chain) {
			if p.dir != home && !slices.ContainsFunc(r.places, func(other place) bool { return other.dir == p.dir }) {
				r.places = append(r.places, p)
			}
		}
	}
	return r
}

func (r *reader) begin() *loading { return &loading{reader: r, seen: map[string]bool{}} }

// nearestFirst orders the places by whose names win: the working directory's, the other roots', then the user's.
func (r *reader) nearestFirst() []place {
	places := slices.Clone(r.places)
	slices.SortStableFunc(places, func(a, b place) int {
		return Origin{Dir: a.dir, Primary: a.primary}.compare(Origin{Dir: b.dir, Primary: b.primary})
	})
	return places
}

func (o Origin) compare(other Origin) int {
	rank := func(o Origin) int {
		switch {
		case o.Personal():
			return 1
		case o.Primary:
			return -len(o.Dir)
		default:
			return 0
		}
	}
	return rank(o) - rank(other)
}

func (p place) personal() bool { return p.dir == "" }

// find returns each copy of a file or folder, the checkout's own first.
func (p place) find(name string) (copies []Origin) {
	for i, dir := range p.from {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if _, err := os.Lstat(path); !absent(err) {
			copies = append(copies, Origin{Path: path, Name: name, Dir: p.dir, Main: p.main, Borrowed: i > 0, Primary: p.primary, Above: p.above})
		}
	}
	return copies
}

// first is find for a file that has one copy in force.
func (p place) first(name string) (Origin, bool) {
	if copies := p.find(name); len(copies) > 0 {
		return copies[0], true
	}
	return Origin{}, false
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL)
}

func (l *loading) warn(from Origin, format string, args ...any) {
	warning := from.Path + ": " + api.Clip(redact(fmt.Sprintf(format, args...)), 500)
	switch {
	case slices.Contains(l.Warnings, warning):
	case len(l.Warnings) < maxWarnings:
		l.Warnings = append(l.Warnings, warning)
	case len(l.Warnings) == maxWarnings:
		l.Warnings = append(l.Warnings, "There are more problems with the configuration. Correct these to see them.")
	}
}

// once reports whether this is the first time that it is asked about a key.
func (l *loading) once(key ...string) bool {
	joined := strings.Join(key, "\x00")
	defer func() { l.seen[joined] = true }()
	return !l.seen[joined]
}

// locate follows links, and refuses a path of a repository's that ends outside the workspace, or in what is hidden from agents.
func (r *reader) locate(from Origin, path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if absent(err) {
		return "", errors.New("it leads to no file")
	} else if err != nil || from.Personal() {
		return target, err
	}
	at := slices.IndexFunc(r.bounds, func(bound string) bool { return lexical.Within(bound, target) })
	if at < 0 {
		return "", errors.New("it leads outside the workspace")
	}
	relative, _ := lexical.Below(r.bounds[at], target)
	inGit := slices.ContainsFunc(strings.Split(relative, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
	if inGit || (target != from.Path && r.limits.hides(target)) {
		return "", errors.New("it leads to a file that is hidden from agents")
	}
	return target, nil
}

func (r *reader) readText(from Origin, path string) (string, error) {
	target, err := r.locate(from, path)
	if err != nil {
		return "", err
	}
	text, err := jsonc.ReadText(target)
	if err == nil && slices.Contains(text, 0) {
		return "", errors.New("it is not text")
	}
	return strings.ToValidUTF8(string(text), "\ufffd"), err
}

// readObject gives a file's keys as they are spelled. Decoding into a struct would match any case, and so could show one thing while a harness runs another.
func (r *reader) readObject(from Origin) (object map[string]any, err error) {
	target, err := r.locate(from, from.Path)
	if err != nil {
		return nil, err
	}
	doc, err := jsonc.Read(target)
	if err != nil {
		return nil, err
	}
	err = doc.Decode(&object)
	return object, err
}

// object reads a JSON file, and warns if it cannot.
func (l *loading) object(from Origin) map[string]any {
	object, err := l.readObject(from)
	if err != nil {
		l.warn(from, "%v, so it was not used.", err)
		l.grantUnread(from)
	}
	return object
}

// field returns a key's value if it has the wanted type, and warns if it has another.
func field[T any](l *loading, from Origin, object map[string]any, key string) T {
	value, ok := object[key].(T)
	if !ok && object[key] != nil {
		wanted := "an object in { }"
		if _, isList := any(value).([]any); isList {
			wanted = "a list in [ ]"
		}
		l.warn(from, "%q needs %s, so it was left out.", key, wanted)
	}
	return value
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
