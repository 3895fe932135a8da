package oplog

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// about builds an error whose format takes the names of the paths and then the checkout.
func about(code api.Code, format string, paths []string, top string) error {
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	err := api.Errorf(code, format, git.NamePaths(paths), top)
	err.Paths = paths
	return err
}

// InTheWay refuses to overwrite paths that no snapshot holds.
func InTheWay(paths []string, top string) error {
	return about(api.CodeRefused,
		"Nothing was changed, because ignored or unsaved files are in the way: %s in %s. Move them aside and try again.", paths, top)
}

func errChangedMeanwhile(paths []string, top string) error {
	return about(api.CodeRefused,
		"Nothing was changed, because something else edited %s in %s at the same moment. Try again.", paths, top)
}

// explain turns a file error, such as a full disk, into a refusal.
func explain(err error) error {
	_, onPath := errors.AsType[*fs.PathError](err)
	_, onRename := errors.AsType[*os.LinkError](err)
	internal := api.HasCode(err, api.CodeInternal)
	if internal && (onPath || onRename) || (internal || api.HasCode(err, api.CodeGitFailed)) && failedWrite.MatchString(err.Error()+api.AsError(err).Output) {
		return api.Errorf(api.CodeRefused,
			"Nothing was changed, because a file could not be read or written: %v. Check its permissions and the free disk space, and try again.", err)
	}
	return err
}

// failedWrite knows the words of SQLite and of git, which runs in the C locale and often gives no reason.
var failedWrite = regexp.MustCompile(`(?i)no space left|out of diskspace|quota exceeded|disk is full|disk I/O error|(unable to|failed to|could ?n.t) write`)

func withWarnings(err error, warnings []string) error {
	if len(warnings) == 0 {
		return err
	}
	described := *api.AsError(err)
	described.Message += " " + strings.Join(warnings, " ")
	return &described
}
