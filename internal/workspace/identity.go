package workspace

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// identify names the repository that a folder is in now. Trust is given to this, not to the path,
// so a different repository that later appears at or above the folder does not inherit it.
func identify(root string) (string, error) {
	top, err := git.FindTop(root)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d %s", birthTime(filepath.Join(top, ".git")), top), nil
}

// identifyAny is identify for a folder that may be in no repository.
func identifyAny(root string) string {
	if identity, err := identify(root); err == nil {
		return identity
	}
	return "folder " + root
}

// identities names what is now at each of a workspace's roots, in their order. A root that is not isolated is
// named by its path alone, and need not exist, until it becomes part of a repository.
func identities(workspace api.Workspace) ([]string, error) {
	if workspace.Host != "" {
		return nil, errElsewhere(workspace)
	}
	var all []string
	for _, root := range workspace.Roots {
		identity, err := identify(root)
		if err != nil && !slices.Contains(workspace.NotIsolated, root) {
			return nil, err
		} else if err != nil {
			identity = "folder " + root
		}
		all = append(all, identity)
	}
	return all, nil
}

func encodeIdentities(all []string) string {
	encoded, _ := json.Marshal(all) // plain strings
	return string(encoded)
}

func decodeIdentities(stored string) (all []string) {
	if stored != "" && json.Unmarshal([]byte(stored), &all) != nil {
		return []string{stored} // as saved when a workspace had one root
	}
	return all
}

// inGitData reports whether a folder is part of a bare repository or a .git folder, which no agent should edit.
func inGitData(folder string) bool {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if !slices.ContainsFunc([]string{"HEAD", "objects", "refs"}, func(name string) bool {
			_, err := os.Lstat(filepath.Join(folder, name))
			return err != nil
		}) {
			return true
		}
	}
	return false
}
