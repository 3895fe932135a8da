package git

import (
	"os"
	"slices"
	"strings"
)

// overrides make Spinney's own commands independent of the user's settings. They are never written to a file.
var overrides = []string{
	"core.hooksPath=" + os.DevNull,
	"core.fsmonitor=false",
	"core.ignoreStat=false",
	"core.safecrlf=false",
	"core.splitIndex=false", // a temporary index must not add or expire shared index files
	"core.quotePath=true",
	"color.ui=false",
	"diff.suppressBlankEmpty=false",
	"merge.conflictStyle=merge",
	"merge.directoryRenames=false", // a merge never moves a file that neither side moved
	"merge.renames=true",
	"merge.renormalize=false",
	"submodule.recurse=false",
	"worktree.useRelativePaths=false", // git would record the extension in the user's config
	// Every command syncs, because a later snapshot reuses objects without writing them again.
	"core.fsync=loose-object,reference",
	"core.fsyncMethod=batch",
}

// redirecting lists the variables that change which repository, index or paths a command sees.
// A daemon started from a git hook or alias inherits several.
var redirecting = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_ATTR_SOURCE", "GIT_CEILING_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG",
	"GIT_CONFIG_PARAMETERS", "GIT_DIFF_OPTS", "GIT_DIR", "GIT_EXTERNAL_DIFF", "GIT_GLOB_PATHSPECS", "GIT_GRAFT_FILE",
	"GIT_ICASE_PATHSPECS", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX",
	"GIT_LITERAL_PATHSPECS", "GIT_NAMESPACE", "GIT_NOGLOB_PATHSPECS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_QUARANTINE_PATH", "GIT_REFLOG_ACTION", "GIT_SHALLOW_FILE", "GIT_WORK_TREE", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE",
}

// CleanEnvironment returns env without the variables that would send git to another repository.
func CleanEnvironment(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, strings.ToUpper(name))
	})
}
