package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWhatAPatternCovers(t *testing.T) {
	for pattern, paths := range map[string][2][]string{
		"api/**":           {{"api/a.go", "api/x/y/.z"}, {"api", "apis/a.go", "x/api/a.go", "api/../x"}},
		"api":              {{"api", "api/x/a.go"}, {"apis", "x/api"}},
		"./api/":           {{"api/a.go"}, {"apis/a.go"}},
		"src/*":            {{"src/a", "src/.a", "src/a\nb"}, {"src/a/b", "src"}},
		"**/*.go":          {{"a.go", "x/y/a.go"}, {"a.gox", "a.go/b.md", "../a.go"}},
		"a?.{md,t{s,sx}}":  {{"a1.md", "aé.ts", "a2.tsx"}, {"a.md", "a12.md", "a1.t"}},
		"app/[id]/**":      {{"app/[id]/page.tsx"}, {"app/i/page.tsx"}},
		`odd/\*\{a\}.*`:    {{"odd/*{a}.txt"}, {"odd/x{a}.txt"}},
		"a/**/**/b/**/*.c": {{"a/b/x.c", "a/1/2/b/3/x.c"}, {"a/x.c"}},
	} {
		for _, path := range paths[0] {
			assert.True(t, claimOf([]string{pattern}).covers(path), "%s covers %s", pattern, path)
		}
		for _, path := range paths[1] {
			assert.False(t, claimOf([]string{pattern}).covers(path), "%s does not cover %s", pattern, path)
		}
	}
}

func TestPatternsThatAreRefused(t *testing.T) {
	for pattern, why := range map[string]string{
		" ": "is empty", "/etc/**": "is absolute", "a/../../b": "leaves the root", "!a": "cannot exclude", "a{b,c": "no }",
		`api\**`: "backslash", `src\api`: "backslash",
		strings.Repeat("{a,b}", 40): "64 alternatives", strings.Repeat("a", 513): "512 bytes",
	} {
		_, err := parsePattern(pattern)
		assert.ErrorContains(t, err, why)
	}
}

// Another matcher confirms each common path, and a search of all short paths each claim that there is none.
func TestOverlapIsExact(t *testing.T) {
	names := []string{"a", "b", "aa", "ab", "ba", "bb"}
	paths := slices.Clone(names)
	for i := 0; i < len(paths) && strings.Count(paths[i], "/") < 2; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	part := rapid.SampledFrom([]string{"a", "b", "ab", "*", "**", "?", "a*", "*b", "?a", "*a*", "b?", "??"})
	pattern := rapid.Map(rapid.SliceOfN(part, 1, 3), func(parts []string) string { return strings.Join(parts, "/") })
	matches := func(pattern, path string) bool {
		if strings.HasSuffix(pattern, "**") { // only files are owned, and not the folder itself
			pattern += "/*"
		}
		return doublestar.MatchUnvalidated(pattern, path)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			a, b := pattern.Draw(t, "a"), pattern.Draw(t, "b")
			globs := claimOf([]string{a, b})
			if path, found := commonPath(globs[0], globs[1]); found {
				require.True(t, matches(a, path) && matches(b, path), "%s and %s at %s", a, b, path)
			} else {
				require.Equal(t, -1, slices.IndexFunc(paths, func(path string) bool { return matches(a, path) && matches(b, path) }), "%s and %s", a, b)
			}
		}
	})
}
