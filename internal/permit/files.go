package permit

import (
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (j Judge) cwd() string {
	if len(j.Dirs) == 0 {
		return ""
	}
	return j.Dirs[0]
}

func (j Judge) targets(call api.Tool) []target {
	paths := slices.Clone(call.Paths)
	for _, edit := range call.Edits {
		if !slices.Contains(paths, edit.Path) {
			paths = append(paths, edit.Path)
		}
	}
	targets := make([]target, len(paths))
	for i, path := range paths {
		targets[i] = j.locate(path, j.cwd())
	}
	return targets
}

// restrictPath applies what holds whatever the permissions.
func (j Judge) restrictPath(tool tool, t target, whole bool) finding {
	if j.Private != nil && slices.ContainsFunc(t.readings, j.Private) {
		return finding{level: denied, reason: t.named + " is one of Spinney's own files."}
	}
	return j.Rules.restrict(tool, func(r rule) fit { return r.restricts(t, j.restrictedDirs(), whole) })
}

func (j Judge) readsAnywhere() bool {
	return j.Permissions == api.PermissionsReadOnly || j.Permissions == api.PermissionsAuto
}

// isArtifact reports whether a path leads into the folder of artifacts, however it is read.
func (j Judge) isArtifact(t target) bool {
	elsewhere := func(path string) bool { return path == j.Artifacts || !lexical.Within(j.Artifacts, path) }
	return j.Artifacts != "" && len(t.readings) > 0 && !slices.ContainsFunc(t.readings, elsewhere)
}

func (j Judge) judgeReads(call api.Tool) finding {
	var found []finding
	for _, t := range j.targets(call) {
		found = append(found, j.judgeRead(t))
	}
	if len(found) == 0 {
		if found = append(found, j.Rules.restrict(toolRead, anythingMayFit)); !j.readsAnywhere() {
			found = append(found, ask("The harness did not say what it reads."))
		}
	}
	return worst(found...)
}

func (j Judge) judgeRead(t target) finding {
	var f finding
	meant := j.Readable != nil && len(t.readings) > 0 && j.Readable(t.readings[0])
	if t.place == outside && !j.readsAnywhere() && !meant && !j.isArtifact(t) {
		f = ask(t.named + " is outside this agent's checkouts.").offering(j.pathRule(toolRead, t))
		f = j.Rules.allow(f, toolRead, func(r rule) bool { return r.allows(t, j.Dirs) })
	}
	return worst(j.restrictPath(toolRead, t, false), f)
}

func (j Judge) judgeChanges(call api.Tool) finding {
	var found []finding
	for _, t := range j.targets(call) {
		// Moving a file would put it out of a Read rule's reach.
		if found = append(found, j.judgeWrite(t, call.Kind != api.ToolEdit)); call.Kind == api.ToolMove {
			found = append(found, j.restrictPath(toolRead, t, false))
		}
	}
	switch {
	case len(found) == 0:
		return worst(j.Rules.restrict(toolWrite, anythingMayFit), j.byMode("The harness did not say which files it changes."))
	case call.Kind == api.ToolMove && len(j.targets(call)) < 2:
		found = append(found, j.Rules.restrict(toolWrite, anythingMayFit), j.byMode("The harness did not name both ends of the move."))
	}
	return worst(found...)
}

func (j Judge) judgeWrite(t target, whole bool) finding {
	var f finding
	switch guarded := j.whyGuarded(t, whole); {
	case guarded != "":
		f = j.byMode(guarded)
	case t.place == outside && !j.isArtifact(t):
		f = j.byMode(t.named + " is outside this agent's checkouts.")
		// A rule for a file out there, such as a shell's profile, may amount to running anything. The user must write it.
		f = j.Rules.allow(f, toolWrite, func(r rule) bool { return r.glob != "" && r.allows(t, j.Dirs) })
	default:
		if j.readOnly() || j.Permissions != api.PermissionsEdits {
			f = j.byMode("This agent asks before every change.").offering(j.pathRule(toolWrite, t))
			f = j.Rules.allow(f, toolWrite, func(r rule) bool { return r.allows(t, j.Dirs) })
		}
	}
	return worst(j.restrictPath(toolWrite, t, whole), f)
}
