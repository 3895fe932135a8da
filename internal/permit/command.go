package permit

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const (
	reasonCommand    = "A command can do whatever you can."
	maxPartTextBytes = 500
	// maxGlobbed bounds the files that one word is checked as. More count as not known.
	maxGlobbed = 200
)

// judgeLine judges each part of a shell line. The line goes through only if they all do.
func (j Judge) judgeLine(call api.Tool) (finding, []api.CommandPart) {
	var found []finding
	var shown []api.CommandPart
	folder := j.cwd()
	if call.Dir != "" {
		start := j.locate(call.Dir, folder)
		if folder = start.written; start.place == outside && !j.readsAnywhere() {
			found = append(found, ask("It runs in "+start.named+", outside this agent's checkouts."))
		}
	}
	runs := false
	for _, p := range split(call.Command, folder) {
		f := j.judgePart(p)
		found = append(found, f)
		runs = runs || (p.access == "" && !p.idle())
		if f.level != free || len(p.command) > 0 || p.access != "" {
			shown = append(shown, api.CommandPart{Text: api.Clip(p.text, maxPartTextBytes), Decision: f.level.decision(), Reason: f.reason})
		}
	}
	if !runs { // what needs no rule beside a command is not a way to do without one
		found = append(found, j.byMode(reasonCommand))
	}
	return worst(found...), shown
}

func (j Judge) judgePart(p part) finding {
	if p.access == "" {
		return worst(j.restrictCommand(p), j.allowCommand(p))
	}
	var found []finding
	for _, folder := range p.folders {
		if t := j.locate(p.file.text, folder); p.access == toolWrite {
			found = append(found, j.judgeWrite(t, false))
		} else if found = append(found, j.judgeRead(t)); t.readings == nil || strings.HasPrefix(t.written, "/dev/") {
			found = append(found, j.byMode(doubtRunTime)) // in bash, /dev/tcp is the network
		}
	}
	return worst(found...)
}

var shellSettings = regexp.MustCompile(`^set( [-+][eux]+| -[eux]*o pipefail)+$`)

// idle reports whether a part does nothing worth a rule of its own.
func (p part) idle() bool {
	if p.doubt != "" || len(p.settings) > 0 {
		return false
	}
	return len(p.command) == 0 || slices.Contains([]string{"cd", "true", "false", ":"}, p.command[0].text) || shellSettings.MatchString(join(p.command))
}

func (j Judge) allowCommand(p part) finding {
	f := j.byMode(cmp.Or(p.doubt, reasonCommand))
	switch {
	case f.level == denied && j.Confined && (p.idle() || p.inspects()):
		return j.inspection(p)
	case f.level == denied && j.Confined:
		f.reason += " Until then it may run only commands that look, such as ls, cat, grep, find and git log."
		return f
	case f.level != asked || p.doubt != "":
		return f
	case p.idle() && (p.program() != "cd" || j.allInside(p.destinations())):
		return finding{}
	case p.idle() && slices.Contains(p.destinations(), ""):
		return ask(doubtRunTime)
	case p.idle():
		f.reason = "It leaves this agent's checkouts."
	case p.escapes():
		f.reason = "One of its options can run or change something else, so only a rule with no * can allow it."
	}
	if reason := j.changesGuarded(p); reason != "" {
		return ask(reason)
	}
	line, exactOnly := join(slices.Concat(p.settings, p.command)), p.escapes()
	return j.Rules.allow(f.offering(p.shellRule(j.inFirstCheckout(p))), toolShell, func(r rule) bool {
		glob := unquote(r.glob)
		everything := glob == "" || glob == star
		return everything || (matchesLine(glob, line) && (!exactOnly || !strings.Contains(glob, star)))
	})
}

// changesGuarded says why no rule may allow a part, if it is given git's data or a harness's configuration to change.
func (j Judge) changesGuarded(p part) string {
	for _, command := range p.candidates() {
		o := files(command)
		for _, t := range j.writes(o, p.folders) {
			if reason := j.whyGuarded(t, o.whole); reason != "" {
				return reason
			}
			if strings.HasSuffix(t.named, holeShown) && t.readings == nil {
				return "It changes too many files to check, so no rule can allow it."
			}
		}
	}
	return ""
}

// inFirstCheckout reports whether a part can only run at the top of the first checkout.
func (j Judge) inFirstCheckout(p part) bool {
	first, _ := harness.Resolve(j.cwd())
	return !slices.ContainsFunc(p.folders, func(folder string) bool {
		readings := j.locate(folder, "").readings
		return readings == nil || readings[0] != first
	})
}

// inspection judges a command that only looks. It must not be a way round what holds for the tool that reads.
func (j Judge) inspection(p part) finding {
	var found finding
	for _, argument := range p.command[min(1, len(p.command)):] {
		for _, folder := range p.folders {
			for _, path := range j.expand(argument, folder) {
				t := j.locate(path, folder)
				if j.Ignored != nil && slices.ContainsFunc(t.readings, func(file string) bool { return j.Ignored(file, false) }) {
					return finding{level: denied, reason: "The repository keeps " + t.named + " from agents."}
				}
				if t.place == outside && !j.readsAnywhere() {
					found = ask(t.named + " may be outside this agent's checkouts.")
				}
			}
		}
	}
	if p.program() == "cd" && !j.readsAnywhere() && !j.allInside(p.destinations()) {
		return ask("It leaves this agent's checkouts.")
	}
	return found
}

func (j Judge) allInside(folders []string) bool {
	return !slices.ContainsFunc(folders, func(folder string) bool { return j.locate(folder, "").place == outside })
}

// restrictCommand applies the deny and ask rules to each command that a part might run, and to the files that it is known to be given.
func (j Judge) restrictCommand(p part) finding {
	candidates := p.candidates()
	var forms [][]word
	for _, command := range slices.Concat(p.wrapped, candidates) {
		named := slices.Concat([]word{{text: baseName(command[0].text), globs: command[0].globs}}, command[1:])
		forms = append(forms, command, named, withoutGitOptions(named))
	}
	if len(p.settings) > 0 {
		forms = append(forms, slices.Concat(p.settings, p.command))
	}
	found := []finding{j.Rules.restrict(toolShell, func(r rule) fit {
		best := misses
		for _, form := range forms {
			best = max(best, r.restrictsCommand(form))
		}
		return best
	})}
	for _, command := range candidates {
		o := files(command)
		for _, t := range j.locateAll(o.read, p.folders) {
			found = append(found, j.restrictPath(toolRead, t, false))
		}
		for _, t := range j.writes(o, p.folders) {
			found = append(found, j.restrictPath(toolWrite, t, o.whole))
		}
	}
	return worst(found...)
}

var wildcards = regexp.MustCompile(`[*?]|\[.*\]`)

func (r rule) restrictsCommand(command []word) fit {
	glob := strings.ReplaceAll(unquote(r.glob), innerSpace, " ")
	if matchesLine(glob, strings.Join(texts(command), " ")) {
		return fits
	}
	all := texts(command)
	for i, w := range command {
		if w.globs {
			all[i] = wildcards.ReplaceAllString(w.text, hole)
		}
	}
	// A word that is not known may come to nothing, and take a space with it.
	line := strings.ReplaceAll(strings.Join(all, " "), " "+hole, hole)
	if rest, ok := strings.CutPrefix(line, hole+" "); ok {
		line = hole + rest
	}
	if strings.Contains(line, hole) && matchesLine(glob, strings.ReplaceAll(line, hole, star)) {
		return mayFit
	}
	return misses
}

// expand returns a word, and the files that the shell would now put in its place.
func (j Judge) expand(name word, folder string) []string {
	if name.text == "" {
		return nil
	}
	if !name.globs || !name.known() || folder == "" {
		return []string{name.text}
	}
	glob := strings.ReplaceAll(expandHome(name.text), "[!", "[^")
	if !filepath.IsAbs(glob) {
		glob = filepath.Join(globEscaper.Replace(folder), glob)
	}
	matches, err := filepath.Glob(glob)
	if err != nil || len(matches) > maxGlobbed {
		return []string{hole}
	}
	if !strings.HasPrefix(filepath.Base(glob), ".") { // the shell leaves these out
		matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
	}
	return append(matches, name.text)
}
