package artifact

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/rooted"
)

// errUnfinished is about a file that may be whole later.
var errUnfinished = errors.New("it is still being written")

// reach opens an agent's folder and any checkouts, and nothing else of Spinney's. Relative paths count from the first checkout.
func (s *Service) reach(agentID string, checkouts ...api.Checkout) (rooted.Roots, error) {
	var dirs []string
	for _, checkout := range checkouts {
		if _, err := os.Stat(checkout.Path); err == nil {
			dirs = append(dirs, checkout.Path)
		}
	}
	dir := s.opts.Agents.ArtifactDir(agentID)
	if info, err := os.Lstat(dir); err == nil && info.IsDir() { // a link in its place would make a root of anything
		dirs = append(dirs, dir)
	}
	if len(dirs) == 0 {
		return rooted.Roots{}, fs.ErrNotExist
	}
	roots, err := rooted.NewRoots(dirs...)
	roots.Seal(s.opts.Home)
	return roots, err
}

// nameOf keeps the folders below the agent's own in the name, since a test runner gives the files in each the same one.
func (s *Service) nameOf(agentID string, path rooted.Path) string {
	if below, inside := lexical.Below(s.opts.Agents.ArtifactDir(agentID), path.Abs()); inside {
		return api.ArtifactName(below)
	}
	return api.ArtifactName(filepath.Base(path.Named))
}

// saveFile fails with errUnfinished for a file that is open for writing or changes meanwhile. With growing, text is taken as it stands.
func (s *Service) saveFile(ctx context.Context, agentID string, path rooted.Path, o offer, growing bool) (api.Artifact, error) {
	file, err := path.Open()
	if err != nil {
		return api.Artifact{}, err
	}
	defer func() { _ = file.Close() }()
	before, err := file.Stat()
	if err != nil {
		return api.Artifact{}, err
	}
	open := hasWriter(file)
	switch {
	case hasOtherNames(before):
		return api.Artifact{}, errors.New("it is a hard link, which could be to any file. Copy it instead")
	case open && !growing:
		return api.Artifact{}, errUnfinished
	}
	kept, err := s.kept(ctx, agentID)
	if err != nil {
		return api.Artifact{}, err
	}
	size := before.Size()
	if o.unasked && isLongLog(kept, o.name, file, size) {
		size, o.caption = logEndBytes, "Only the last 1 MiB of this log, which keeps growing. All of it is in $"+agent.ArtifactsVariable+"."
	}
	if err := api.RoomForArtifact(nil, o.name, size); err != nil {
		return api.Artifact{}, err
	}
	o.content = io.NewSectionReader(file, before.Size()-size, size)
	o.check = func(read api.Attachment) error {
		after, err := file.Stat()
		if err == nil && (open || stampOf(after) != stampOf(before)) && (!growing || read.MediaType != plainText) {
			return errUnfinished
		}
		return err
	}
	return s.save(ctx, agentID, o)
}

// stamp tells one version of a file from another without reading it.
type stamp struct{ size, modified int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// notSaved words any failure as a sentence about one file.
func notSaved(name string, err error) *api.Error {
	if failure, worded := errors.AsType[*api.Error](err); worded {
		return failure
	}
	return api.Errorf(api.CodeRefused, "%s was not saved: %v.", name, err)
}
