package repoconfig

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
)

// Limit is something in an agent's own checkout that restrains it: a deny or ask entry, or a .cursorignore. An agent can edit
// those files, so its limits are remembered, and one that has gone stays in force until the user agrees. It is stored as JSON.
type Limit struct {
	// Main and Name say which file it was in, wherever the agent works by now.
	Main string `json:"main"`
	Name string `json:"name"`
	// Effect is empty for a .cursorignore, whose whole text is then the pattern.
	Effect  api.Effect `json:"effect,omitempty"`
	Pattern string     `json:"pattern"`
}

// Limits returns the limits that come from the agent's own checkouts.
func (f Found) Limits() (limits []Limit) {
	for limit, from := range f.eachLimit {
		if !from.Borrowed {
			limits = append(limits, limit)
		}
	}
	return limits
}

func (f Found) eachLimit(yield func(Limit, Origin) bool) {
	for _, p := range f.all.Permissions {
		if p.Effect != api.EffectAllow && !p.From.Personal() && !yield(Limit{p.From.Main, p.From.Name, p.Effect, p.Pattern}, p.From) {
			return
		}
	}
	for _, file := range f.all.Ignores {
		if !yield(Limit{Main: file.From.Main, Name: file.From.Name, Pattern: file.Text}, file.From) {
			return
		}
	}
}

// lifted returns those of some earlier limits that the files no longer impose.
func (f Found) lifted(earlier []Limit) []Limit {
	return slices.DeleteFunc(slices.Clone(earlier), func(old Limit) bool {
		for now := range f.eachLimit {
			if now.Main == old.Main && now.Effect == old.Effect && (now.Pattern == old.Pattern || old.Effect == "" && onlyAdds(old.Pattern, now.Pattern)) {
				return true
			}
		}
		return f.originOf(old).Personal() // its root is no longer the agent's
	})
}

// onlyAdds reports whether an ignore list still hides all that it did: it has the same patterns in order, and no new exception.
func onlyAdds(before, after string) bool {
	old := ParseIgnore(before)
	for _, pattern := range ParseIgnore(after) {
		if len(old) > 0 && pattern == old[0] {
			old = old[1:]
		} else if pattern.negated {
			return false
		}
	}
	return len(old) == 0
}

func (f Found) originOf(limit Limit) Origin {
	for _, p := range f.all.reader.places {
		if p.main == limit.Main {
			return Origin{Path: filepath.Join(p.dir, filepath.FromSlash(limit.Name)), Name: limit.Name, Dir: p.dir, Main: p.main}
		}
	}
	return Origin{}
}

// Lifting is the request to lift some limits. Its grants have no digest, since an answer holds for one agent and one time.
func (f Found) Lifting(lifted []Limit) (grants []Grant) {
	for _, limit := range lifted {
		from := f.originOf(limit)
		line := fmt.Sprintf("Drop the %s entry %s, which is no longer in the file.", limit.Effect, redact(limit.Pattern))
		if limit.Effect == "" {
			line = "Show files that were hidden. The file used to read:\n" + api.Clip(strings.TrimSpace(limit.Pattern), maxShownBytes)
		}
		at := slices.IndexFunc(grants, func(g Grant) bool { return g.From.Path == from.Path })
		if at < 0 {
			at, grants = len(grants), append(grants, Grant{From: from, List: api.CommandList{Purpose: api.PurposeAllow, Source: from.Path}})
		}
		grants[at].List.Commands = append(grants[at].List.Commands, line)
	}
	return grants
}

// keep puts back in force the limits that have gone.
func (f *Found) keep(earlier []Limit) {
	f.Lifted = f.lifted(earlier)
	for _, limit := range f.Lifted {
		if from := f.originOf(limit); limit.Effect == "" {
			f.all.Ignores = append(f.all.Ignores, IgnoreFile{Text: limit.Pattern, From: from, patterns: ParseIgnore(limit.Pattern)})
		} else {
			f.all.Permissions = append(f.all.Permissions, Permission{Effect: limit.Effect, Pattern: limit.Pattern, Dir: from.Dir, Source: from.Name + ", as it was", From: from})
		}
	}
}
