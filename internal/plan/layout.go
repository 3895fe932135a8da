package plan

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/lexical"
)

// layout gives each file one name in a plan: its path from the root, after the root's name if there are several.
type layout []root

type root struct {
	api.Checkout
	name string
	// top is that of the repository which the root is in.
	top string
}

func layoutOf(checkouts []api.Checkout) layout {
	l := make(layout, len(checkouts))
	for i, checkout := range checkouts {
		l[i] = root{Checkout: checkout, top: checkout.Root}
		if top, err := git.FindTop(checkout.Root); err == nil {
			l[i].top = top
		}
		if len(checkouts) > 1 {
			l[i].name = distinctName(checkouts, i)
		}
	}
	return l
}

// distinctName is a root's folder name, after as many of the folders above as tell it from the other roots.
func distinctName(checkouts []api.Checkout, i int) (name string) {
	for _, part := range slices.Backward(strings.Split(filepath.ToSlash(checkouts[i].Root), "/")) {
		name = path.Join(part, name)
		if !slices.ContainsFunc(checkouts, func(other api.Checkout) bool {
			return other.Root != checkouts[i].Root && strings.HasSuffix(filepath.ToSlash(other.Root), "/"+name)
		}) {
			break
		}
	}
	return name
}

// names lists the roots that a step can own paths in.
func (l layout) names() (names []string) {
	for _, r := range l {
		if !r.NotIsolated {
			names = append(names, r.name)
		}
	}
	return names
}

// nameOf takes a path from the top of a root's repository. One that is in no root keeps its "..".
func (l layout) nameOf(rootPath, fromTop string) string {
	in := l[max(0, slices.IndexFunc(l, func(r root) bool { return r.Root == rootPath }))]
	file := filepath.Join(in.top, filepath.FromSlash(fromTop))
	for _, r := range l {
		if r.top == in.top && lexical.Within(r.Root, file) && (!lexical.Within(in.Root, file) || len(r.Root) > len(in.Root)) {
			in = r
		}
	}
	name, _ := lexical.Below(in.Root, file)
	if in.name != "" {
		name = in.name + "/" + name
	}
	return strings.ToValidUTF8(name, "\uFFFD") // as it comes back from JSON
}

// namesOf lists each path that the changes touch. A rename touches two.
func (l layout) namesOf(changes []api.FileChange) (names []string) {
	for _, change := range changes {
		if change.OldPath != "" {
			names = append(names, l.nameOf(change.Root, change.OldPath))
		}
		names = append(names, l.nameOf(change.Root, change.Path))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isFolder guesses from the name if nothing is there yet.
func (l layout) isFolder(name string) bool {
	for _, r := range l {
		if rest, within := strings.CutPrefix(name+"/", strings.TrimPrefix(r.name+"/", "/")); within {
			if info, err := os.Lstat(filepath.Join(r.Here().Path, filepath.FromSlash(rest))); err == nil {
				return info.IsDir()
			}
		}
	}
	return path.Ext(name) == ""
}

// reaches reports whether a glob can match a file in a repository.
func (l layout) reaches(g glob) bool {
	return len(l) == 1 || slices.ContainsFunc(l.names(), func(name string) bool {
		_, found := commonPath(g, append(exactly(name), everything...))
		return found
	})
}
