package artifact

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
)

// Save keeps content as one of an agent's artifacts, and shows it in the conversation. The agent must run here.
// What its latest turn has last saved under that name is not shown twice, and only gets the caption.
func (s *Service) Save(ctx context.Context, agentID, name, caption string, content io.Reader) (api.Artifact, error) {
	state, err := s.opts.Agents.Get(ctx, agentID)
	if err != nil {
		return api.Artifact{}, err
	}
	return s.save(ctx, state.Agent.ID, offer{name: name, caption: caption, content: content, sinceTurn: state.Agent.Turns})
}

// offer is something to save.
type offer struct {
	name, caption string
	content       io.Reader
	// sinceTurn is the first turn in which the same name and content count as this very artifact.
	sinceTurn int
	// maybeOld is for a file that has not been seen to change, and so may be any earlier version and not only the latest.
	maybeOld bool
	// unasked is for a file that was found in the folder.
	unasked bool
	// check, if set, can still refuse it once it has been read.
	check func(api.Attachment) error
}

func (s *Service) save(ctx context.Context, agentID string, o offer) (api.Artifact, error) {
	draft, err := s.newDraft()
	if err != nil {
		return api.Artifact{}, err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	file, err := describe(o.name, io.TeeReader(o.content, draft))
	if err == nil && o.check != nil {
		err = o.check(file)
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return api.Artifact{}, err
	}

	s.keeping.Lock()
	defer s.keeping.Unlock()
	kept, err := s.kept(ctx, agentID)
	if err != nil {
		return api.Artifact{}, err
	}
	caption := api.OneLine(o.caption, api.MaxCaptionRunes)
	if same, found := o.repeats(kept, file); found {
		if caption == "" || caption == same.Caption {
			return same, nil
		}
		same.Caption = caption
		return same, s.opts.Agents.CaptionArtifact(ctx, agentID, same)
	}
	if o.unasked && crowdsOut(kept, file) {
		return api.Artifact{}, errNoMoreVersions
	}
	if err := api.RoomForArtifact(kept, file.Name, int64(file.Bytes)); err != nil {
		return api.Artifact{}, err
	}
	return s.opts.Agents.KeepArtifact(ctx, agentID, draft.Name(), file, caption)
}

// repeats finds the artifact that a file is. Content that comes back after another version is a new one, or the wrong one would be the latest.
func (o offer) repeats(kept []api.Artifact, file api.Attachment) (api.Artifact, bool) {
	for _, a := range slices.Backward(kept) {
		if a.Turn >= o.sinceTurn && isSame(a.Attachment, file) {
			return a, true
		} else if a.Name == file.Name && !o.maybeOld {
			break
		}
	}
	return api.Artifact{}, false
}

func isSame(a, b api.Attachment) bool { return a.Name == b.Name && a.SHA256 == b.SHA256 }

// describe reads content to its end, or to one byte past the limit.
func describe(name string, content io.Reader) (api.Attachment, error) {
	hash := sha256.New()
	content = io.TeeReader(io.LimitReader(content, api.MaxArtifactBytes+1), hash)
	start, err := io.ReadAll(io.LimitReader(content, sniffedBytes))
	if err != nil {
		return api.Attachment{}, err
	}
	rest, err := io.Copy(io.Discard, content)
	return api.Attachment{
		ID: api.NewID(), Name: api.ArtifactName(name), MediaType: mediaTypeOf(start), Bytes: len(start) + int(rest), SHA256: hex.EncodeToString(hash.Sum(nil)),
	}, err
}
