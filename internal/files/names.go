package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sahilm/fuzzy"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// How well a path matches, best first.
const (
	wholeName = iota
	startOfName
	inName
	inPath
	scatteredInName
	scatteredInPath
)

// The library's score triples with each adjacent letter, and would overflow for a longer query.
const maxScoredLetters = 30

type ranked struct {
	*listed
	tier, score int
	// offsets are those in the label of the characters that matched.
	offsets []int
}

// Names returns the files whose paths hold the query's characters in order. An empty query lists those nearest the top.
func (f *Finder) Names(ctx context.Context, roots *Roots, query string, withFolders bool, limit int) (api.FileNames, error) {
	query = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(query), `\`, "/"), "./")
	query = strings.ReplaceAll(query, "\x00", "") // the library takes it for the end
	all, err := f.all(ctx, roots, query == "")
	if err != nil {
		return api.FileNames{}, err
	}
	if withFolders {
		all = append(all, foldersOf(all)...)
	}
	matches := rank(all, query)
	slices.SortFunc(matches, func(a, b ranked) int {
		if order := cmp.Or(a.tier-b.tier, cmp.Compare(b.score, a.score)); order != 0 {
			return order
		}
		return strings.Compare(a.label, b.label)
	})
	names := api.FileNames{Files: []api.FileName{}}
	for _, match := range matches {
		if len(names.Files) == limit || ctx.Err() != nil {
			break
		}
		if _, err := match.root.at.Below(match.rel).Stat(); err == nil { // git also lists what was deleted
			names.Files = append(names.Files, api.FileName{
				Root: match.root.Root, Path: match.path(), Folder: match.isFolder,
				Label: match.label, Ranges: rangesAt(match.label, match.offsets), Mention: roots.mention(match.listed),
			})
		}
	}
	return names, ctx.Err()
}

func foldersOf(files []listed) (folders []listed) {
	seen := map[listed]bool{}
	for _, file := range files {
		for rel := range git.Folders(file.rel) {
			folder := listed{root: file.root, rel: rel, label: file.label[:len(file.label)-len(file.rel)+len(rel)], isFolder: true}
			if seen[folder] {
				break
			}
			seen[folder] = true
			folders = append(folders, folder)
		}
	}
	return folders
}

type labels []listed

func (l labels) Len() int            { return len(l) }
func (l labels) String(i int) string { return l[i].label }

func rank(all []listed, query string) (matches []ranked) {
	if query == "" {
		for i := range all {
			matches = append(matches, ranked{listed: &all[i], tier: strings.Count(all[i].label, "/")})
		}
		return matches
	}
	letters, lower := strings.ReplaceAll(query, " ", ""), strings.ToLower(query)
	for _, found := range fuzzy.FindFromNoSort(letters, labels(all)) {
		match := ranked{listed: &all[found.Index], tier: scatteredInPath, score: found.Score, offsets: found.MatchedIndexes}
		if !match.findWhole(lower) {
			match.findInName(letters)
		}
		if match.tier <= inPath || len(found.MatchedIndexes) > maxScoredLetters {
			match.score = -len(match.label)
		}
		matches = append(matches, match)
	}
	return matches
}

func (m *ranked) findWhole(query string) bool {
	label := strings.ToLower(m.label)
	at, name := strings.LastIndex(label, query), strings.LastIndexByte(label, '/')+1
	if at < 0 || len(label) != len(m.label) { // the offsets would be another text's
		return false
	}
	switch {
	case label[name:] == query || label == query:
		m.tier = wholeName
	case strings.HasPrefix(label[name:], query):
		m.tier, at = startOfName, name
	case at >= name:
		m.tier = inName
	default:
		m.tier = inPath
	}
	m.offsets = m.offsets[:0]
	for offset := range query {
		m.offsets = append(m.offsets, at+offset)
	}
	return true
}

func (m *ranked) findInName(letters string) {
	name := strings.LastIndexByte(m.label, '/') + 1
	for _, found := range fuzzy.FindNoSort(letters, []string{m.label[name:]}) {
		m.tier, m.score, m.offsets = scatteredInName, found.Score, found.MatchedIndexes
		for i := range m.offsets {
			m.offsets[i] += name
		}
	}
}

func rangesAt(text string, offsets []int) []api.TextRange {
	ranges := []api.TextRange{}
	for _, offset := range offsets {
		_, size := utf8.DecodeRuneInString(text[offset:])
		next := rangeOf(text, offset, offset+size)
		if last := len(ranges) - 1; last >= 0 && ranges[last].End == next.Start {
			ranges[last].End = next.End
		} else {
			ranges = append(ranges, next)
		}
	}
	return ranges
}

// rangeOf counts a range of bytes as JavaScript does.
func rangeOf(text string, from, to int) api.TextRange {
	units := func(part string) (n int) {
		for _, char := range part {
			n += utf16.RuneLen(char)
		}
		return n
	}
	start := units(text[:from])
	return api.TextRange{Start: start, End: start + units(text[from:to])}
}

// mention relies on worktrees lying to one another as their main checkouts do. It never names a main checkout, where the agent would then work.
func (r *Roots) mention(file *listed) string {
	abs := filepath.Join(file.root.checkout.Root, filepath.FromSlash(file.rel))
	if rel, err := filepath.Rel(r.list[0].checkout.Root, abs); err == nil && !file.root.checkout.NotIsolated {
		return filepath.ToSlash(rel)
	}
	return abs
}
