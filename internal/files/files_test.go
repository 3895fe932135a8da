package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

func mainCheckout(dir string) api.Checkout {
	return api.Checkout{Root: dir, Path: dir, Kind: api.CheckoutMain}
}

func open(t *testing.T, checkouts ...api.Checkout) *Roots {
	t.Helper()
	roots, err := Open(checkouts, "")
	require.NoError(t, err)
	return roots
}

// plainFolder is a root that is in no repository.
func plainFolder(t *testing.T) (*gitrepo.Repo, api.Checkout) {
	dir := gitrepo.TempDir(t)
	return gitrepo.At(t, dir), api.Checkout{Root: dir, Path: dir, Kind: api.CheckoutMain, NotIsolated: true}
}

func find(t *testing.T, roots *Roots, name string) Place {
	t.Helper()
	place, err := roots.Find("", name)
	require.NoError(t, err)
	return place
}

func read(t *testing.T, place Place) api.File {
	t.Helper()
	file, err := place.Read()
	require.NoError(t, err)
	return file
}

func assertCode(t *testing.T, code api.Code, err error, about ...any) {
	t.Helper()
	if assert.Error(t, err, about...) {
		assert.Equal(t, code, api.AsError(err).Code, "%v: %v", about, err)
	}
}

func TestASaveKeepsHowAFileIsSpelt(t *testing.T) {
	dir, checkout := plainFolder(t)
	roots := open(t, checkout)
	for name, c := range map[string]struct{ before, shown, spelling, after string }{
		"plain":            {"a\nold\n", "a\nold\n", "utf-8 lf", "a\né\nn\n"},
		"no final newline": {"old\nz", "old\nz", "utf-8 lf", "é\nn\nz"},
		"CRLF with a BOM":  {"\ufeffa\r\nold\r\n", "a\nold\n", "utf-8 crlf", "\ufeffa\r\né\r\nn\r\n"},
		"mixed":            {"a\nb\r\nold\r\nc\nd\r\n", "a\nb\nold\nc\nd\n", "utf-8 mixed", "a\nb\r\né\r\nn\r\nc\nd\r\n"},
		"only CR":          {"a\rold\r", "a\nold\n", "utf-8 cr", "a\ré\rn\r"},
		"a CR in a line":   {"a\rb\r\r\nold\r\n", "a\rb\r\nold\n", "utf-8 crlf", "a\rb\r\r\né\r\nn\r\n"},
		"UTF-16 LE":        {"\xff\xfeo\x00l\x00d\x00\r\x00\n\x00", "old\n", "utf-16le crlf", "\xff\xfe\xe9\x00\r\x00\n\x00n\x00\r\x00\n\x00"},
		"UTF-16 BE":        {"\xfe\xff\x00o\x00l\x00d", "old", "utf-16be lf", "\xfe\xff\x00\xe9\x00\n\x00n"},
		"Windows-1252":     {"\x80 caf\xe9\nold\n", "€ café\nold\n", "windows-1252 lf", "\x80 caf\xe9\n\xe9\nn\n"},
		"Shift JIS":        {"\x81\x40\x93\xfa\nold\n", "\u0081@\u0093ú\nold\n", "iso-8859-1 lf", "\x81\x40\x93\xfa\n\xe9\nn\n"},
		"a stray byte":     {"שלום \xff\nold\n", "שלום \U0010ffff\nold\n", "utf-8 lf", "שלום \xff\né\nn\n"},
		"like a bitmap":    {"BMW old", "BMW old", "utf-8 lf", "BMW é\nn"},
	} {
		dir.Write(name, c.before)
		place := find(t, roots, name)
		file := read(t, place)
		assert.Equal(t, c.shown, file.Text, name)
		assert.Equal(t, c.spelling, file.Encoding+" "+file.LineEndings, name)

		saved, err := place.Save(strings.Replace(file.Text, "old", "é\nn", 1), file.Version, nil)
		require.NoError(t, err, name)
		assert.Equal(t, c.after, dir.Read(name), name)
		now := read(t, place)
		assert.Equal(t, api.SavedFile{Version: now.Version, Size: now.Size, Spelling: now.Spelling}, saved, name)

		dir.Remove(name)
		_, err = place.Save(now.Text, "", &api.FormerFile{SpeltText: file.SpeltText})
		require.NoError(t, err, name)
		assert.Equal(t, c.after, dir.Read(name), "%s, brought back after it was deleted", name)
	}
}

func TestAnyTextThatIsShownSavesBackToTheSameBytes(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "b", "\n", "\r", "\r\n", "é", "日", "\xe9", "\x81", "\xff\xfe", "\ufeff", "\U0010ffff", "\ufffd"})
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		if text, err := decode([]byte(data)); err == nil {
			again, err := text.encode(strings.ToValidUTF8(text.shown, "?"))
			require.NoError(t, err)
			require.Equal(t, data, string(again))
			again, err = bytesOf(api.SpeltText{Text: text.shown, Spelling: text.spelling()})
			require.NoError(t, err)
			require.Equal(t, data, string(again), "from its spelling alone")
		}
	})
}

func TestASaveThatWouldLoseSomethingChangesNothing(t *testing.T) {
	dir, checkout := plainFolder(t)
	place := find(t, open(t, checkout), "a.txt")
	dir.Write("a.txt", "caf\xe9\n")
	first := read(t, place)

	_, err := place.Save("café\n日本\n", first.Version, nil)
	assert.ErrorContains(t, err, `windows-1252 has no "日" (line 2)`)
	_, err = place.Save(strings.Repeat("x", api.MaxEditedBytes+1), first.Version, nil)
	assertCode(t, api.CodeTooLarge, err)
	_, err = place.Save("new", "", nil)
	assertCode(t, api.CodeChangedMeanwhile, err, "it exists")
	assert.Equal(t, "caf\xe9\n", dir.Read("a.txt"))

	info, err := os.Stat(dir.Path("a.txt"))
	require.NoError(t, err)
	dir.Write("a.txt", "caf\xe8\n")
	require.NoError(t, os.Chtimes(dir.Path("a.txt"), info.ModTime(), info.ModTime()))
	_, err = place.Save("mine", first.Version, nil)
	assertCode(t, api.CodeChangedMeanwhile, err, "the same size and time")
	assert.Equal(t, "caf\xe8\n", dir.Read("a.txt"))

	dir.Write("a.txt", "\x00\x01")
	_, err = place.Save("mine", read(t, place).Version, nil)
	assert.ErrorContains(t, err, "binary")

	dir.Remove("a.txt")
	_, err = place.Save("mine", first.Version, nil)
	assertCode(t, api.CodeChangedMeanwhile, err, "deleted")
	left, err := os.ReadDir(dir.Dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestOfSeveralSavesOfOneVersionOneWins(t *testing.T) {
	dir, checkout := plainFolder(t)
	place := find(t, open(t, checkout), "new/folder/a.txt")
	created, err := place.Save("", "", nil)
	require.NoError(t, err)
	assert.Equal(t, read(t, place).Version, created.Version)

	winners := make(chan string, 8)
	var savers sync.WaitGroup
	for i := range cap(winners) {
		savers.Go(func() {
			if _, err := place.Save(fmt.Sprint(i), created.Version, nil); err == nil {
				winners <- fmt.Sprint(i)
			} else {
				assertCode(t, api.CodeChangedMeanwhile, err)
			}
		})
	}
	savers.Wait()
	require.Len(t, winners, 1)
	assert.Equal(t, <-winners, dir.Read("new/folder/a.txt"))
}

func TestAFileThatIsNotTextSaysWhatItIs(t *testing.T) {
	dir, checkout := plainFolder(t)
	roots := open(t, checkout)
	dir.Write("image", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR")
	dir.Write("binary", "\x7fELF\x00")
	dir.Write("utf-32", "\xff\xfe\x00\x00a\x00\x00\x00")
	for name, size := range map[string]int64{"large": api.MaxEditedBytes + 1, "huge": 1 << 30} {
		dir.Write(name, "")
		require.NoError(t, os.Truncate(dir.Path(name), size))
	}
	for name, kind := range map[string]api.FileKind{
		"image": api.FileIsImage, "binary": api.FileIsBinary, "utf-32": api.FileIsBinary, "large": api.FileIsTooLarge, "huge": api.FileIsTooLarge,
	} {
		file := read(t, find(t, roots, name))
		assert.Equal(t, kind, file.Kind, name)
		assert.Empty(t, file.Text, name)
	}
	_, err := find(t, roots, "huge").Save("", "", nil)
	assertCode(t, api.CodeChangedMeanwhile, err)
	_, err = find(t, roots, "missing").Read()
	assertCode(t, api.CodeNotFound, err)
}

func TestARootInASubfolderReachesOnlyItselfAndTheOtherRoots(t *testing.T) {
	repo := gitrepo.New(t)
	for _, name := range []string{"web/a.ts", "web/inner/b.ts", "api/c.go", "secret/d.txt"} {
		repo.Write(name, "needle")
	}
	web := repo.Path("web")
	roots := open(t, mainCheckout(web), mainCheckout(repo.Path("api")), mainCheckout(repo.Path("web/inner")))
	assert.Equal(t, api.FileRoot{Name: "api", Root: web, Folder: "api", Top: repo.Dir}, roots.List().Roots[1])
	assert.Equal(t, "needle", read(t, find(t, roots, "api/c.go")).Text)
	_, err := roots.Find("", "secret/d.txt")
	assertCode(t, api.CodeForbidden, err)
	_, err = roots.Find(repo.Dir, "secret/d.txt")
	assertCode(t, api.CodeInvalid, err)

	names, err := new(Finder).Names(t.Context(), roots, "", false, 10)
	require.NoError(t, err)
	var found []string
	for _, file := range names.Files {
		assert.Equal(t, web, file.Root)
		found = append(found, file.Path+" "+file.Label+" "+file.Mention)
	}
	assert.Equal(t, []string{"web/a.ts a.ts a.ts", "api/c.go api/c.go ../api/c.go", "web/inner/b.ts inner/b.ts inner/b.ts"}, found)
}

func TestSpinneysHomeIsClosedToARootThatHoldsIt(t *testing.T) {
	dir, checkout := plainFolder(t)
	dir.Write(".spinney/token", "needle")
	roots, err := Open([]api.Checkout{checkout}, filepath.Join(dir.Dir, ".spinney"))
	require.NoError(t, err)
	_, err = find(t, roots, ".spinney/token").Read()
	assert.ErrorContains(t, err, "Spinney's own data")
	assert.Empty(t, search(t, roots, api.FileSearch{Text: "needle"}))
}

func TestAFolderListsInNaturalOrderAndMarksWhatIsIgnored(t *testing.T) {
	repo := gitrepo.New(t)
	repo.Write(".gitignore", "*.log\nbuild/\n")
	for _, name := range []string{"File10", "file2", "a.log", "kept.log", "build/out", "src/:(top)x"} {
		repo.Write(name, "")
	}
	repo.Git("add", "--force", "kept.log")
	list := func(name string) (described []string) {
		folder, err := find(t, open(t, mainCheckout(repo.Dir)), name).List(t.Context())
		require.NoError(t, err)
		for _, entry := range folder.Entries {
			described = append(described, fmt.Sprint(entry.Name, " ", entry.Kind, " ", entry.Ignored))
		}
		return described
	}
	assert.Equal(t, []string{
		"build folder true", "src folder false", ".gitignore file false", "a.log file true",
		"file2 file false", "File10 file false", "kept.log file false", "README.md file false",
	}, list(""))
	assert.Equal(t, []string{"out file true"}, list("build"))
	assert.Equal(t, []string{":(top)x file false"}, list("src"))
}
