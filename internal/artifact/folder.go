package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/rooted"
)

const (
	// lookInterval is also how long a new file must stay as it is.
	lookInterval = time.Second
	// Each later version must stay four times as long, so that a log which is added to now and then does not fill the conversation.
	maxSlowings = 5
	maxDepth    = 5
	maxEntries  = 2000
	// maxComplaints bounds the lines of one warning.
	maxComplaints = 5
)

// unfinishedEndings are those that programs give a file until it is whole.
var unfinishedEndings = []string{".tmp", ".part", ".partial", ".crdownload", ".swp", "~"}

// folder is what is known of the files in one agent's folder. It only spares reading them again: the artifacts' digests are the record.
type folder struct {
	mu      sync.Mutex
	files   map[string]*sighting
	crowded bool
}

type sighting struct {
	stamp
	// looks counts those since it last changed, and versions those that were saved in this turn.
	looks, versions int
	// handled means that this version has been saved or refused. maybeOld means that it was there before the first look.
	handled, maybeOld bool
	// toldFull means that the user knows that its versions are no longer saved.
	toldFull bool
}

func (s *sighting) due() bool { return s.looks >= 1<<(2*min(s.versions, maxSlowings)) }

func (s *Service) folderOf(agentID string) *folder {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.folders[agentID] == nil {
		s.folders[agentID] = &folder{}
	}
	return s.folders[agentID]
}

// collectDuringTurn looks at the folder until end is called, which takes the rest. So a turn that has ended has all its artifacts.
func (s *Service) collectDuringTurn(agentID string) (end func()) {
	ended := make(chan struct{})
	var looking sync.WaitGroup
	looking.Go(func() {
		for {
			select {
			case <-ended:
				return
			case <-time.After(lookInterval):
				s.collect(context.Background(), agentID, false)
			}
		}
	})
	return func() {
		close(ended)
		looking.Wait()
		s.collect(context.Background(), agentID, true)
	}
}

// collect saves the files that have stopped changing. The last look of a turn waits for none.
func (s *Service) collect(ctx context.Context, agentID string, last bool) {
	f := s.folderOf(agentID)
	f.mu.Lock()
	defer f.mu.Unlock()
	found, crowded := s.filesIn(ctx, agentID)
	var complaints []string
	if crowded && !f.crowded {
		complaints = append(complaints, fmt.Sprintf("The folder of artifacts holds more than %d entries, and the rest are passed over.", maxEntries))
	}
	known := f.files
	f.files, f.crowded = map[string]*sighting{}, crowded
	for _, file := range found {
		seen := known[file.path.Abs()]
		switch {
		case seen == nil:
			seen = &sighting{stamp: file.stamp, maybeOld: known == nil}
		case seen.stamp != file.stamp:
			seen = &sighting{stamp: file.stamp, versions: seen.versions, toldFull: seen.toldFull}
		default:
			seen.looks++
		}
		if f.files[file.path.Abs()] = seen; !seen.handled && (last || seen.due()) {
			complaints = append(complaints, s.take(ctx, agentID, file, seen, last)...)
		}
		if last {
			seen.versions = 0
		}
	}
	s.complain(ctx, agentID, complaints)
}

func (s *Service) take(ctx context.Context, agentID string, file folderFile, seen *sighting, last bool) (complaints []string) {
	name, err := s.nameOf(agentID, file.path), errors.New("it is a link. Copy the file instead")
	if !file.isLink {
		_, err = s.saveFile(ctx, agentID, file.path, offer{name: name, maybeOld: seen.maybeOld, unasked: true}, last)
	}
	switch {
	case err == nil:
		seen.handled, seen.versions = true, seen.versions+1
		return nil
	case errors.Is(err, fs.ErrNotExist), api.HasCode(err, api.CodeUnavailable), errors.Is(err, errUnfinished) && !last:
		return nil
	case errors.Is(err, errNoMoreVersions) && seen.toldFull:
		seen.handled, seen.versions = true, seen.versions+1
		return nil
	}
	seen.toldFull = errors.Is(err, errNoMoreVersions)
	seen.handled = !errors.Is(err, errUnfinished) // then the next turn tries again
	return []string{notSaved(name, err).Message}
}

func (s *Service) complain(ctx context.Context, agentID string, complaints []string) {
	if len(complaints) == 0 {
		return
	}
	if more := len(complaints) - maxComplaints; more > 1 {
		complaints = append(complaints[:maxComplaints], fmt.Sprintf("%d more files were not saved either.", more))
	}
	if err := s.opts.Agents.Warn(ctx, agentID, strings.Join(complaints, "\n")); err != nil {
		slog.Warn("cannot say that an artifact was not saved", "agent", agentID, "error", err)
	}
}

type folderFile struct {
	stamp
	path   rooted.Path
	isLink bool
}

// filesIn returns what an agent's folder offers, oldest first. crowded means that it holds more than was looked at.
func (s *Service) filesIn(ctx context.Context, agentID string) (found []folderFile, crowded bool) {
	roots, err := s.reach(agentID)
	if err != nil {
		return nil, false
	}
	top, err := roots.Resolve(".")
	if err != nil {
		return nil, false
	}
	entries := 0
	_ = rooted.Walk{Depth: maxDepth, GitIgnored: true, Hidden: isPassedOver}.Run(ctx, top, func(entry rooted.Entry) bool { // a folder that is gone offers nothing
		if info, err := entry.Stat(); err == nil && !info.IsDir() && (info.Size() > 0 || !info.Mode().IsRegular()) {
			found = append(found, folderFile{stampOf(info), entry.Path, info.Mode()&fs.ModeSymlink != 0})
		}
		entries++
		return entries <= maxEntries
	})
	slices.SortStableFunc(found, func(a, b folderFile) int { return cmp.Compare(a.modified, b.modified) })
	return found, entries > maxEntries
}

func isPassedOver(path rooted.Path, _ bool) bool {
	name := strings.ToLower(filepath.Base(path.Abs()))
	return name[0] == '.' || slices.ContainsFunc(unfinishedEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}
