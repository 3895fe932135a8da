package gitea

import (
	"context"
	"io"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

const maxComparedBytes = 1 << 20

// lineSince is a line of a file in one commit, and a later commit.
type lineSince struct {
	path, commit, head string
	line               int
}

// markOutdated compares the files, since the API does not say which comments' lines have changed. One that it cannot compare is left as it is.
func (s *server) markOutdated(ctx context.Context, repo, head string, threads []api.Thread) {
	compared := map[lineSince][]int{}
	for i, thread := range threads {
		if thread.Side != "new" || thread.Line == 0 || thread.Commit == head || thread.Commit == "" {
			continue
		}
		file := lineSince{path: thread.Path, commit: thread.Commit, head: head}
		line := file
		line.line = thread.Line
		s.mu.Lock()
		changed, known := s.changed[line]
		s.mu.Unlock()
		if !known {
			pairs, paired := compared[file]
			if !paired {
				var err error
				if pairs, err = s.pairLines(ctx, repo, file); err != nil {
					continue
				}
				compared[file] = pairs
			}
			changed = thread.Line <= len(pairs) && pairs[thread.Line-1] < 0
			s.mu.Lock()
			if len(s.changed) >= maxRemembered {
				clear(s.changed)
			}
			s.changed[line] = changed
			s.mu.Unlock()
		}
		threads[i].Outdated = changed
	}
}

// pairLines returns where each line of the earlier file is now, or -1.
func (s *server) pairLines(ctx context.Context, repo string, file lineSince) ([]int, error) {
	old, err := s.lines(ctx, repo, file.commit, file.path)
	if err != nil {
		return nil, err
	}
	now, err := s.lines(ctx, repo, file.head, file.path)
	return lexical.PairLines(now, old), err
}

// lines returns none of a file that is not there.
func (s *server) lines(ctx context.Context, repo, commit, path string) ([]string, error) {
	owner, name := split(repo)
	file, _, err := s.api(ctx).GetFileReader(owner, name, commit, path)
	if notFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxComparedBytes))
	return strings.Split(string(text), "\n"), err
}
