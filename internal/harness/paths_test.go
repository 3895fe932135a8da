package harness

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRelativePath(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{
		filepath.Join(dir, "src", "a.go"): "src/a.go",
		filepath.Join(dir, "~lock"):       "./~lock",
		dir:                               ".",
		dir + "-other":                    dir + "-other",
		"./a":                             "a",
		dir + "/link/../a":                dir + "/link/../a",
	} {
		assert.Equal(t, want, RelativePath(path, dir))
	}
}
