package workspace

import (
	"fmt"
	"path/filepath"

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
