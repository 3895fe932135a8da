package artifact

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

// posting is a comment that has been planned.
type posting struct {
	api.ArtifactComment
	agent   api.Agent
	target  pullrequest.Target
	forge   forge.Forge
	pull    forge.Pull
	entries []entry
	// key stands for the set of artifacts, in the comment's marker and in the ref.
	key string
}

// Preview says what Attach would do, and sends the forge nothing.
func (s *Service) Preview(ctx context.Context, a api.Agent, request api.AttachArtifacts) (api.ArtifactComment, error) {
	p, err := s.plan(ctx, a, request)
	return p.ArtifactComment, err
}

// Attach puts artifacts in one comment on a pull request. The same ones never get a second, so it can be repeated after any failure.
func (s *Service) Attach(ctx context.Context, a api.Agent, request api.AttachArtifacts) (api.ArtifactComment, error) {
	key := keyOf(request.Artifacts)
	if _, taken := s.posting.LoadOrStore(key, true); taken {
		return api.ArtifactComment{}, api.Errorf(api.CodeBusy, "These artifacts are being attached already. Wait for that to end.")
	}
	defer s.posting.Delete(key)
	p, err := s.plan(ctx, a, request)
	switch {
	case err != nil, p.Existed:
		return p.ArtifactComment, err
	case p.Ref != "" && !request.Publish:
		return p.ArtifactComment, api.Errorf(api.CodeRefused, "%s takes no uploads, so nothing was attached. With --publish the files are committed to %s, "+
			"on no branch, and linked. Anyone who can read that repository can then read them.", p.Repository.Forge, p.PublishedIn)
	case p.Ref != "":
		err = s.publish(ctx, &p)
	default:
		err = s.upload(ctx, &p)
	}
	if err != nil {
		return p.ArtifactComment, err
	}
	err = p.forge.Reply(ctx, p.pull, "", commentOn(p))
	if now, failed := s.opts.Pulls.Read(ctx, a, p.Root); failed == nil && hasComment(now, p.key) { // which also shows it in the window
		err = nil // only the forge's answer can have been lost
	}
	return p.ArtifactComment, err
}

func keyOf(ids []string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(ids))), " "))))
}

func hasComment(pull api.PullRequest, key string) bool {
	return slices.ContainsFunc(pull.Comments, func(c api.ForgeComment) bool { return strings.Contains(c.Body, marker(key)) })
}

func (s *Service) plan(ctx context.Context, a api.Agent, request api.AttachArtifacts) (p posting, err error) {
	p = posting{agent: a, key: keyOf(request.Artifacts)}
	if p.entries, err = s.entries(ctx, a.ID, request.Artifacts); err != nil {
		return p, err
	}
	root := request.Root
	if root == "" && len(a.PullRequests) == 1 {
		root = a.PullRequests[0].Root
	}
	if p.forge, p.pull, err = s.opts.Pulls.Pull(ctx, a, root); err != nil {
		return p, err
	}
	if p.target, err = s.opts.Pulls.Target(ctx, a, root); err != nil {
		return p, err
	}
	pull, err := s.opts.Pulls.Read(ctx, a, root)
	if err != nil {
		return p, err
	}
	repository, err := p.forge.Repository(ctx, p.pull.Repo)
	if err != nil {
		return p, err
	}
	p.ArtifactComment = api.ArtifactComment{Root: p.target.Root, Repository: pull.Repository, Number: pull.Number, URL: pull.URL, Existed: hasComment(pull, p.key)}
	for i := range p.entries {
		switch e := &p.entries[i]; {
		case e.quote != "":
			e.Way = api.AttachQuote
		case repository.CanAttach && !request.Publish:
			e.Way = api.AttachUpload
		case p.target.Push.Repository == nil:
			return p, api.Errorf(api.CodeRefused, "The agent's branch is not pushed to a forge that Spinney knows, so there is nowhere to publish %s. Save it, and attach it by hand.", e.Name)
		default:
			e.Way, p.PublishedIn, p.Ref = api.AttachPublish, p.target.Push.Repository.Name, fmt.Sprintf("refs/artifacts/%d/%s", pull.Number, p.key)
		}
		p.Artifacts = append(p.Artifacts, p.entries[i].AttachedArtifact)
	}
	return p, nil
}

// entries returns the artifacts with these IDs, oldest first. Short texts are quoted for as long as a comment has room.
func (s *Service) entries(ctx context.Context, agentID string, ids []string) (entries []entry, err error) {
	kept, err := s.kept(ctx, agentID)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(kept, func(a api.Artifact) bool { return a.ID == id }) {
			return nil, api.Errorf(api.CodeNotFound, "Agent %s has no artifact %q. `spinney artifacts %[1]s` lists them.", agentID, id)
		}
	}
	room := maxQuotesBytes
	for _, artifact := range slices.DeleteFunc(kept, func(a api.Artifact) bool { return !slices.Contains(ids, a.ID) }) {
		var start []byte
		err := s.read(ctx, agentID, artifact.ID, func(content io.Reader) (err error) {
			start, err = io.ReadAll(io.LimitReader(content, maxQuotedBytes+1))
			return err
		})
		if err != nil {
			return nil, err
		}
		e := entry{AttachedArtifact: api.AttachedArtifact{Artifact: artifact}}
		e.MediaType = mediaTypeOf(start[:min(len(start), sniffedBytes)]) // the one on record may be a site's word
		if quote := quoteOf(start); e.MediaType == plainText && len(start) <= maxQuotedBytes && isText(start) && len(quote) <= room {
			e.quote, room = quote, room-len(quote)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func (s *Service) read(ctx context.Context, agentID, id string, use func(io.Reader) error) error {
	file, err := s.opts.Agents.Attachment(ctx, agentID, id)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return use(file)
}

func (s *Service) upload(ctx context.Context, p *posting) error {
	for i, e := range p.entries {
		if e.Way != api.AttachUpload {
			continue
		}
		err := s.read(ctx, p.agent.ID, e.ID, func(content io.Reader) (err error) {
			p.entries[i].raw, err = p.forge.Attach(ctx, p.pull, e.fileName(), content)
			p.entries[i].page = p.entries[i].raw
			return err
		})
		if err != nil {
			failure := *api.AsError(err)
			failure.Message = fmt.Sprintf("No comment was made, because %s could not be uploaded. %s", e.Name, failure.Message)
			return &failure
		}
	}
	return nil
}
