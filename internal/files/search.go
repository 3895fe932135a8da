package files

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rooted"
)

const (
	maxMatchedLines = 2000
	searchTime      = 20 * time.Second
	// batchSize is how many files are searched, side by side, before their matches are counted in order.
	batchSize  = 512
	maxReaders = 4
)

// Search finds text in the files that git does not ignore, in the order of their paths. It follows no link.
func (f *Finder) Search(ctx context.Context, roots *Roots, request api.FileSearch) (api.FileMatches, error) {
	found := api.FileMatches{Files: []api.FileMatch{}}
	pattern, err := newPattern(request)
	if err != nil {
		return found, err
	}
	filter, err := parseGlobs(request.Include)
	if err != nil {
		return found, err
	}
	all, err := f.all(ctx, roots, false)
	if err != nil {
		return found, err
	}
	all = slices.DeleteFunc(all, func(file listed) bool { return !filter.admits(file.label) })

	searching, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	room := maxMatchedLines
	for batch := range slices.Chunk(all, batchSize) {
		for i, result := range searchBatch(searching, batch, pattern, room+1) {
			if result.tooLarge {
				found.TooLarge++
			}
			if lines := result.lines[:min(room, len(result.lines))]; len(lines) > 0 {
				found.Files = append(found.Files, api.FileMatch{Root: batch[i].root.Root, Path: batch[i].path(), Label: batch[i].label, Lines: lines})
			}
			if room -= len(result.lines); room < 0 {
				found.Stopped = "matches"
				return found, nil
			}
		}
		if searching.Err() != nil {
			found.Stopped = "time"
			break
		}
	}
	return found, ctx.Err()
}

type searched struct {
	lines    []api.LineMatch
	tooLarge bool
}

// searchBatch gives each reader a run of neighbours, which it leaves once it alone has found enough lines.
func searchBatch(ctx context.Context, batch []listed, pattern *pattern, enough int) []searched {
	results := make([]searched, len(batch))
	share := len(batch)/min(runtime.GOMAXPROCS(0), maxReaders) + 1
	var readers sync.WaitGroup
	for start := 0; start < len(batch); start += share {
		readers.Go(func() {
			var loader rooted.Loader
			defer loader.Close()
			for i, wanted := start, enough; i < min(start+share, len(batch)) && wanted > 0 && ctx.Err() == nil; i++ {
				data, err := loader.Load(batch[i].root.at.Below(batch[i].rel), api.MaxEditedBytes)
				if results[i].tooLarge = errors.Is(err, rooted.ErrTooLarge); err != nil {
					continue
				}
				if text, err := decode(data); err == nil {
					results[i].lines = pattern.lines(ctx, text.shown, wanted)
					wanted -= len(results[i].lines)
				}
			}
		})
	}
	readers.Wait()
	return results
}

type globs struct{ include, exclude []string }

// parseGlobs reads a list in which a name or a folder matches at any depth, unless it starts with "/" or "./".
func parseGlobs(list string) (parsed globs, err error) {
	for _, given := range splitOutsideBraces(list) {
		glob, excluded := strings.CutPrefix(strings.TrimSpace(given), "!")
		if glob = strings.TrimSuffix(glob, "/"); glob == "" {
			continue
		}
		if rest, anchored := strings.CutPrefix(strings.TrimPrefix(glob, "."), "/"); anchored {
			glob = rest
		} else {
			glob = "**/" + glob
		}
		if !doublestar.ValidatePattern(glob) {
			return parsed, api.Errorf(api.CodeInvalid, "%q is not a glob. Close its brackets, or write one such as *.go or src/**.", strings.TrimSpace(given))
		}
		if excluded {
			parsed.exclude = append(parsed.exclude, glob, glob+"/**")
		} else {
			parsed.include = append(parsed.include, glob, glob+"/**")
		}
	}
	return parsed, nil
}

func splitOutsideBraces(list string) (parts []string) {
	depth, start := 0, 0
	for i, char := range list {
		switch {
		case char == '{':
			depth++
		case char == '}':
			depth--
		case char == ',' && depth <= 0:
			parts, start = append(parts, list[start:i]), i+1
		}
	}
	return append(parts, list[start:])
}

func (g globs) admits(label string) bool {
	matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, label) }
	return (g.include == nil || slices.ContainsFunc(g.include, matches)) && !slices.ContainsFunc(g.exclude, matches)
}
