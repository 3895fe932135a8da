package harness

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

func TestNewEdit(t *testing.T) {
	lines := func(letters string) string { return strings.Join(strings.Split(letters, ""), "\n") + "\n" }
	for name, c := range map[string]struct {
		before *string
		after  string
		want   api.Edit
	}{
		"new file":  {nil, "a\nb", api.Edit{Created: true, Added: 2, Hunks: "@@ -0,0 +1,2 @@\n+a\n+b\n"}},
		"emptied":   {new("a\n"), "", api.Edit{Removed: 1, Hunks: "@@ -1,1 +0,0 @@\n-a\n"}},
		"unchanged": {new("a\n"), "a\n", api.Edit{}},
		"two hunks": {new(lines("abcdefghijkl")), lines("Abcdefghijk"), api.Edit{
			Added: 1, Removed: 2,
			Hunks: "@@ -1,4 +1,4 @@\n-a\n+A\n b\n c\n d\n@@ -9,4 +9,3 @@\n i\n j\n k\n-l\n",
		}},
		"too long to show": {nil, strings.Repeat("line\n", 20_000), api.Edit{Created: true, Added: 20_000}},
		"too long to diff": {new("a\n"), strings.Repeat("\n", 500_000), api.Edit{Added: 500_000, Removed: 1}},
	} {
		c.want.Path = "file"
		assert.Equal(t, c.want, NewEdit("file", c.before, c.after), name)
	}
}
