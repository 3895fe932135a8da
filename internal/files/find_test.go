package files

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func named(t *testing.T, finder *Finder, roots *Roots, query string) (labels []string) {
	t.Helper()
	names, err := finder.Names(t.Context(), roots, query, true, 50)
	require.NoError(t, err)
	for _, file := range names.Files {
		labels = append(labels, file.Label)
	}
	return labels
}

func search(t *testing.T, roots *Roots, request api.FileSearch) (places []string) {
	t.Helper()
	found, err := new(Finder).Search(t.Context(), roots, request)
	require.NoError(t, err)
	for _, file := range found.Files {
		for _, line := range file.Lines {
			places = append(places, fmt.Sprintf("%s:%d", file.Label, line.Line))
		}
	}
	return places
}

func TestNamesComeBestFirstFromEveryKindOfRoot(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write(".gitignore", "*.log\n")
	for _, name := range []string{"cart/list.go", "deep/er/cart.go", "shopcart.go", "create_art.go", "c/a/r/t.go", "cart.log", "cart_gone.go", "😀 日本語.txt", "-x [1].txt"} {
		repo.Write(name, "")
	}
	for _, inner := range []string{"module", "nested"} {
		other := gitrepo.InitAt(t, repo.Path(inner))
		other.Write("inside.go", "")
		other.Commit("Start")
		if inner == "module" {
			repo.Commit("Add files and a submodule")
		}
	}
	repo.Remove("cart_gone.go")
	notes, plain := plainFolder(t)
	notes.Write("todo.md", "")
	roots, finder := open(t, mainCheckout(repo.Dir), plain), new(Finder)

	assert.Equal(t, []string{"cart", "deep/er/cart.go", "shopcart.go", "cart/list.go", "create_art.go", "c/a/r/t.go"}, named(t, finder, roots, "CART"))
	assert.Equal(t, []string{"deep/er/cart.go"}, named(t, finder, roots, "deep cart"))
	assert.Equal(t, []string{"module/inside.go", "nested/inside.go"}, named(t, finder, roots, "inside"))
	assert.Equal(t, []string{"-x [1].txt"}, named(t, finder, roots, "-x ["))
	assert.Empty(t, named(t, finder, roots, "*.go\x00"))

	names, err := finder.Names(t.Context(), roots, "本語", false, 1)
	require.NoError(t, err)
	assert.Equal(t, []api.TextRange{{Start: 4, End: 6}}, names.Files[0].Ranges)
	names, err = finder.Names(t.Context(), roots, "todo.md", false, 1)
	require.NoError(t, err)
	assert.Equal(t, []string{notes.Dir, "todo.md", notes.Path("todo.md")}, []string{names.Files[0].Root, names.Files[0].Path, names.Files[0].Mention})
}

func TestALargeListingIsKeptUntilTheFinderOpensAgain(t *testing.T) {
	repo := gitrepo.New(t)
	indexOnly(t, repo, keptFrom)
	roots, finder := open(t, mainCheckout(repo.Dir)), new(Finder)
	assert.Empty(t, named(t, finder, roots, "newcomer"))
	require.Len(t, finder.kept, 1)

	repo.Write("newcomer", "")
	assert.Contains(t, named(t, finder, roots, ""), "newcomer")
	assert.Equal(t, []string{"newcomer"}, named(t, finder, roots, "newcomer"))
}

// indexOnly makes git list many files, without the time that writing them would take.
func indexOnly(t testing.TB, repo *gitrepo.Repo, count int) {
	blob := strings.TrimSpace(repo.Git("rev-parse", "HEAD:README.md"))
	var records []string
	for i := range count {
		records = append(records, fmt.Sprintf("100644 %s\tpackages/part%03d/src/Widget%06d.tsx", blob, i/200, i))
	}
	opened, err := git.Open(t.Context(), repo.Dir)
	require.NoError(t, err)
	require.NoError(t, opened.Command("update-index", "-z", "--index-info").StdinRecords(records).Run(t.Context()))
}

func TestSearchTextIsOnlyTextUnlessAsked(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write(".gitignore", "ignored\n")
	repo.Write("ignored", "price")
	repo.Write("binary", "price\x00")
	repo.Write("src/a.go", "Price(a.b)\r\nprices\r\n--help -e $(x) \\d\r\naxb\r\n")
	repo.Write("src/a_test.go", "épriceé\nΟΔΟΣ")
	repo.Write("latin.txt", "caf\xe9")
	repo.Write("wide.txt", "\xff\xfec\x00a\x00f\x00\xe9\x00")
	roots := open(t, mainCheckout(repo.Dir))
	for _, c := range []struct {
		api.FileSearch
		found string
	}{
		{api.FileSearch{Text: "price"}, "src/a.go:1 src/a.go:2 src/a_test.go:1"},
		{api.FileSearch{Text: "Price", MatchCase: true}, "src/a.go:1"},
		{api.FileSearch{Text: "price", WholeWord: true}, "src/a.go:1"},
		{api.FileSearch{Text: "a.b"}, "src/a.go:1"},
		{api.FileSearch{Text: "a.b", Regex: true}, "src/a.go:1 src/a.go:4"},
		{api.FileSearch{Text: "^price.$", Regex: true}, "src/a.go:2"},
		{api.FileSearch{Text: "q*", Regex: true}, ""},
		{api.FileSearch{Text: "price("}, "src/a.go:1"},
		{api.FileSearch{Text: `--help -e $(x) \d`}, "src/a.go:3"},
		{api.FileSearch{Text: "CAFÉ"}, "latin.txt:1 wide.txt:1"},
		{api.FileSearch{Text: "οδος"}, "src/a_test.go:2"},
		{api.FileSearch{Text: "price", Include: "src/, !*_test.go"}, "src/a.go:1 src/a.go:2"},
		{api.FileSearch{Text: "caf", Include: "{wide,other}.txt"}, "wide.txt:1"},
		{api.FileSearch{Text: "price", Include: "./a.go"}, ""},
	} {
		assert.Equal(t, c.found, strings.Join(search(t, roots, c.FileSearch), " "), "%+v", c.FileSearch)
	}
	for _, invalid := range []api.FileSearch{{Text: "price(", Regex: true}, {Text: "a", Include: "[a"}, {Text: "\xff"}} {
		_, err := new(Finder).Search(t.Context(), roots, invalid)
		assertCode(t, api.CodeInvalid, err, invalid)
	}
}

func TestSearchIsBounded(t *testing.T) {
	dir, checkout := plainFolder(t)
	roots := open(t, checkout)
	dir.Write("bundle.js", strings.Repeat("😀;", 100_000)+"needle"+strings.Repeat("日", 100_000))
	dir.Write("dump.sql", strings.Repeat("x", api.MaxEditedBytes)+"needle")
	dir.Write("many.txt", strings.Repeat("\t  needle needle\n", 3000))

	found, err := new(Finder).Search(t.Context(), roots, api.FileSearch{Text: "needle"})
	require.NoError(t, err)
	assert.Equal(t, "matches", found.Stopped)
	assert.Equal(t, 1, found.TooLarge)
	require.Len(t, found.Files, 2)
	assert.Equal(t, api.LineMatch{
		Line: 1, Match: api.TextRange{Start: 300_000, End: 300_006},
		Text: "…😀;😀;😀;😀;😀;needle" + strings.Repeat("日", 69) + "…", Ranges: []api.TextRange{{Start: 16, End: 22}},
	}, found.Files[0].Lines[0])
	assert.Len(t, found.Files[1].Lines, maxMatchedLines-1)
	assert.Equal(t, api.LineMatch{
		Line: 1, Match: api.TextRange{Start: 3, End: 9}, Text: "needle needle", Ranges: []api.TextRange{{Start: 0, End: 6}, {Start: 7, End: 13}},
	}, found.Files[1].Lines[0])

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = new(Finder).Search(cancelled, roots, api.FileSearch{Text: "needle"})
	assert.ErrorIs(t, err, context.Canceled)
}
