package permit

import (
	"fmt"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/repoconfig"
)

// Rules are the user's rules and the permission lists, ready to match.
type Rules []rule

type rule struct {
	pattern
	effect api.Effect
	// dir is where a relative path counts from. Without it, that is each checkout.
	dir string
	// main is the same folder in the user's main checkout, if there is one.
	main string
	// name says which rule it is, and where to change it.
	name string
	// broken is set for a pattern that cannot be read, which might then mean any call to its tool.
	broken bool
}

// Compile prepares rules and lists. An allow that cannot be read allows nothing.
func Compile(own []api.Rule, lists []repoconfig.Permission) Rules {
	var rules Rules
	add := func(text string, effect api.Effect, dir, main, name string) {
		parsed, err := parsePattern(text)
		if err == nil || effect != api.EffectAllow {
			rules = append(rules, rule{pattern: parsed, effect: effect, dir: dir, main: main, name: name, broken: err != nil})
		}
	}
	for _, r := range own {
		add(r.Pattern, r.Effect, "", "", "your rule "+r.Pattern)
	}
	for _, entry := range lists {
		add(entry.Pattern, entry.Effect, entry.Dir, entry.From.Main, entry.Pattern+" in "+entry.Source)
	}
	return rules
}

// fit is how well a rule matches.
type fit int

const (
	misses fit = iota
	mayFit     // depending on what is only known at run time
	fits
)

func fitIf(matches bool) fit {
	if matches {
		return fits
	}
	return misses
}

func anythingMayFit(rule) fit { return mayFit }

// restrict returns what a tool's deny and ask rules make of something.
func (rules Rules) restrict(tool tool, test func(rule) fit) finding {
	var found finding
	for _, r := range rules {
		if r.tool != tool || r.effect == api.EffectAllow {
			continue
		}
		if r.broken {
			found = worst(found, finding{level: held, reason: fmt.Sprintf("Spinney cannot read %s, which may cover this. Correct that entry.", r.name)})
			continue
		}
		switch fit := test(r); {
		case fit == misses:
		case fit == mayFit && r.glob != "":
			found = worst(found, finding{level: held, reason: fmt.Sprintf("Spinney cannot tell beforehand whether %s covers this.", r.name)})
		case r.effect == api.EffectDeny:
			return finding{level: denied, reason: "Denied by " + r.name + "."}
		default:
			found = worst(found, finding{level: held, reason: "Asked because of " + r.name + "."})
		}
	}
	return found
}

// allow answers what would be asked, if one of a tool's allow rules matches it.
func (rules Rules) allow(f finding, tool tool, matches func(rule) bool) finding {
	for _, r := range rules {
		if f.level == asked && r.tool == tool && r.effect == api.EffectAllow && matches(r) {
			return finding{level: allowed, reason: "Allowed by " + r.name + "."}
		}
	}
	return f
}
