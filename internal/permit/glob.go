package permit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/lexical"
)

// anchor is a glob, and the folder that it counts from. The glob is empty for the folder itself.
type anchor struct{ dir, glob string }

// anchors places a Read or Write rule. One that restricts is given every meaning that it could have.
func (r rule) anchors(dirs []string) []anchor {
	glob, restricts := strings.TrimSuffix(filepath.ToSlash(r.glob), "/"), r.effect != api.EffectAllow
	switch {
	case r.glob == "":
		return nil
	case glob == "~" || strings.HasPrefix(glob, "~/"):
		dirs, glob = []string{expandHome("~")}, "."+glob[1:]
	case filepath.IsAbs(r.glob):
		volume := filepath.VolumeName(r.glob)
		dirs, glob = []string{volume + separator}, "."+glob[len(volume):]
	default:
		if r.dir != "" {
			if dirs = []string{r.dir}; restricts && r.main != "" && r.main != r.dir {
				dirs = append(dirs, r.main)
			}
		}
		if restricts && !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
	}
	fixed, rest := doublestar.SplitPattern(path.Clean(glob))
	if !strings.ContainsAny(rest, `*?[{\`) {
		fixed, rest = path.Join(fixed, rest), ""
	}
	var anchors []anchor
	for _, dir := range dirs {
		resolved, _ := harness.Resolve(dir)
		bases := []string{filepath.Join(dir, fixed), filepath.Join(resolved, fixed)}
		// An agent can make a link in its checkout, and an allow must not follow that.
		if linked, ok := harness.Resolve(bases[0]); ok && (restricts || classify(bases[1], dirs) == outside || filepath.IsAbs(expandHome(r.glob))) {
			bases = append(bases, linked)
		}
		for _, base := range slices.Compact(bases) {
			anchors = append(anchors, anchor{base, rest})
		}
	}
	return anchors
}

// restrictedDirs are the folders that a deny or an ask counts from.
func (j Judge) restrictedDirs() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.Dirs, j.Roots))))
}

// covers reports whether the glob matches a file or a folder above it.
func (a anchor) covers(file string) bool {
	rel, within := lexical.Below(a.dir, file)
	if !within || a.glob == "" {
		return within
	}
	if rel == "." {
		return a.glob == "**"
	}
	for ; rel != "."; rel = path.Dir(rel) {
		if doublestar.MatchUnvalidated(a.glob, rel) {
			return true
		}
	}
	return false
}

// coversInAnyCase is for rules that restrict, since some file systems ignore case.
func (a anchor) coversInAnyCase(file string) bool {
	return anchor{strings.ToLower(a.dir), strings.ToLower(a.glob)}.covers(strings.ToLower(file))
}

// restricts tests a deny or ask rule. With whole set, the call acts on all that is below the path too.
func (r rule) restricts(t target, dirs []string, whole bool) fit {
	for _, a := range r.anchors(dirs) {
		for _, file := range append([]string{t.written}, t.readings...) {
			if _, holds := lexical.Below(file, a.dir); file != "" && (a.coversInAnyCase(file) || (whole && holds)) {
				return fits
			}
		}
	}
	if r.glob == "" || t.readings == nil {
		return mayFit
	}
	return misses
}

// allows tests an allow rule, which must cover wherever the path might lead.
func (r rule) allows(t target, dirs []string) bool {
	anchors := r.anchors(dirs)
	return t.readings != nil && !slices.ContainsFunc(t.readings, func(file string) bool {
		return r.glob != "" && !slices.ContainsFunc(anchors, func(a anchor) bool { return a.covers(file) })
	})
}

// Unreadable returns a test for the absolute paths that a listing or a search must leave out,
// because reading them would be denied or asked about by a rule. The test does not touch the disk.
func (j Judge) Unreadable() func(path string) bool {
	var anchors []anchor
	everything := false
	for _, r := range j.Rules {
		if r.tool == toolRead && r.effect != api.EffectAllow && !r.broken {
			anchors = append(anchors, r.anchors(j.restrictedDirs())...)
			everything = everything || (r.glob == "" && r.effect == api.EffectDeny)
		}
	}
	return func(path string) bool {
		return everything || (j.Private != nil && j.Private(path)) || slices.ContainsFunc(anchors, func(a anchor) bool { return a.coversInAnyCase(path) })
	}
}

var globEscaper = strings.NewReplacer(`*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `\`, `\\`)

// pathRule writes the rule for one file, or for its folder if that is an ordinary one in a checkout.
func (j Judge) pathRule(tool tool, t target) string {
	if len(t.readings) != 1 {
		return ""
	}
	file := t.readings[0]
	for _, dir := range j.Dirs {
		base, _ := harness.Resolve(dir)
		if rel, within := lexical.Below(base, file); within && t.place == inside {
			return fileRule(tool, file, rel)
		}
	}
	return fileRule(tool, file, "")
}

// fileRule takes a file's path in its checkout too, if it is in one.
func fileRule(tool tool, file, rel string) string {
	glob := globEscaper.Replace(filepath.ToSlash(file))
	if rel != "" {
		if glob = "./" + globEscaper.Replace(rel); path.Dir(rel) != "." {
			glob = "./" + globEscaper.Replace(path.Dir(rel)) + "/**"
		}
	}
	// A rule for a folder covers all below it, and that must not be the user's whole home.
	if _, holdsHome := lexical.Below(file, expandHome("~")); holdsHome {
		return ""
	}
	return suggest(tool, glob)
}

// suggest returns the pattern, or nothing if it would be refused.
func suggest(tool tool, glob string) string {
	if text, err := Normalise(pattern{tool, glob}.String()); err == nil && glob != "" {
		return text
	}
	return ""
}
