package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// maxRoots bounds the worktrees, snapshots and ports of one agent.
const maxRoots = 50

// arrange checks resolved folders, drops repeats, and puts the agents' working folder first.
func arrange(folders []string) (roots, plain []string, err error) {
	for _, folder := range folders {
		if !slices.Contains(roots, folder) {
			roots = append(roots, folder)
		}
	}
	if len(roots) > maxRoots {
		return nil, nil, api.Errorf(api.CodeInvalid, "A workspace has at most %d roots, and this one has %d. Leave some out.", maxRoots, len(roots))
	}
	if plain, err = notIsolated(roots); err != nil {
		return nil, nil, err
	}
	first := workingRoot(roots, plain)
	return slices.Concat([]string{roots[first]}, roots[:first], roots[first+1:]), plain, nil
}

// notIsolated returns the roots that are not in a repository. It refuses a workspace that has no other.
func notIsolated(roots []string) (plain []string, err error) {
	for _, root := range roots {
		if _, err := git.FindTop(root); err != nil && (len(roots) == 1 || inGitData(root)) {
			return nil, err
		} else if err != nil {
			plain = append(plain, root)
		}
	}
	if len(plain) == len(roots) {
		return nil, api.Errorf(api.CodeNotARepository,
			"None of %s is in a git repository, and a workspace needs one. Add one, or run \"git init\" in a folder and make a first commit.", git.NamePaths(roots))
	}
	return plain, nil
}

// workingRoot picks the first root that is in a repository, or the outermost such root around that one.
// From a root that is not isolated, a relative path would lead to the user's own checkouts.
func workingRoot(roots, plain []string) int {
	chosen := -1
	for i, root := range roots {
		if !slices.Contains(plain, root) && (chosen < 0 || strings.HasPrefix(roots[chosen], root+string(filepath.Separator))) {
			chosen = i
		}
	}
	return chosen
}

func nameOf(roots []string) string {
	const most = 3
	var names []string
	for _, root := range roots[:min(len(roots), most)] {
		names = append(names, filepath.Base(root))
	}
	if len(roots) > most {
		names = append(names, fmt.Sprintf("%d more", len(roots)-most))
	}
	return strings.Join(names, " + ")
}

func resolveFolder(path string) (string, error) {
	resolved, err := resolvePath(path, "folder")
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", api.Errorf(api.CodeInvalid, "%s is a file. Choose the repository's folder, or one %s file alone.", path, fileSuffix)
	}
	return resolved, nil
}

func resolvePath(given, noun string) (string, error) {
	path, err := expandHome(given)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		return "", api.Errorf(api.CodeInvalid, "%q is not a full path. Give the %s's path from the top of the disk, or from ~.", path, noun)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", api.Errorf(api.CodeInvalid, "There is no %s at %s. Check the path.", noun, path)
	} else if err != nil {
		return "", api.Errorf(api.CodeInvalid, "Cannot open %s: %v.", path, cmp.Or(errors.Unwrap(err), err))
	}
	if !utf8.ValidString(resolved) {
		return "", api.Errorf(api.CodeInvalid, "The path %q is not valid UTF-8, which harnesses need. Rename the %s.", resolved, noun)
	}
	return resolved, nil
}

func expandHome(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return home + path[1:], err
}
