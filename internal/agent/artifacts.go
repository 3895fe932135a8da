package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

// ArtifactsVariable names the folder that an agent's programs put their artifacts in.
const ArtifactsVariable = "SPINNEY_ARTIFACTS"

// ArtifactDir is that folder. It is the only one in Spinney's home, beside its worktrees, that the agent can use.
func (m *Manager) ArtifactDir(agentID string) string {
	return filepath.Join(m.opts.OutputDir, agentID, "artifacts")
}

// offerArtifactDir gives a spec the folder. It must exist by then, or a sandbox would not let it through.
func (m *Manager) offerArtifactDir(agentID string, spec *harness.Spec) error {
	spec.Artifacts = m.ArtifactDir(agentID)
	spec.Env = append(spec.Env, ArtifactsVariable+"="+spec.Artifacts)
	return os.MkdirAll(spec.Artifacts, 0o700)
}

// AroundTurn has begin called as each local turn reaches its harness, and what that returns before the turn ends. Call it before Recover.
func (m *Manager) AroundTurn(begin func(agentID string) (end func())) {
	m.aroundTurn = append(m.aroundTurn, begin)
}

// Hidden reports whether a rule or the repository keeps an agent from reading a file that goes by these paths.
func (m *Manager) Hidden(ctx context.Context, id string, paths ...string) (hidden bool, err error) {
	_, err = m.call(ctx, id, func(r *runner) error {
		j, err := m.judgeFor(ctx, r.agent, r.config)
		hidden = err != nil || slices.ContainsFunc(paths, j.Unreadable()) || slices.ContainsFunc(paths, func(path string) bool { return j.Ignored(path, false) })
		return err
	})
	return hidden, err
}

// KeepArtifact moves a file, which must be in Spinney's home, among an agent's attachments, and shows it in the conversation.
func (m *Manager) KeepArtifact(ctx context.Context, agentID, file string, attachment api.Attachment, caption string) (kept api.Artifact, err error) {
	if err := os.MkdirAll(m.attachmentDir(agentID), 0o700); err != nil {
		return kept, err
	}
	if err := os.Rename(file, filepath.Join(m.attachmentDir(agentID), attachment.ID)); err != nil {
		return kept, err
	}
	err = m.show(ctx, agentID, func(r *runner) {
		kept, _ = r.transcript.addBeside(api.Item{Kind: api.ItemArtifact, Attachments: []api.Attachment{attachment}, Text: caption}).Artifact()
	})
	if err != nil {
		m.removeAttachments(agentID, []api.Attachment{attachment})
	}
	return kept, err
}

// CaptionArtifact stores an artifact's new caption.
func (m *Manager) CaptionArtifact(ctx context.Context, agentID string, a api.Artifact) error {
	return m.show(ctx, agentID, func(r *runner) {
		r.transcript.edited(&api.Item{
			Number: a.Item, Turn: a.Turn, Kind: api.ItemArtifact, CreatedAt: a.CreatedAt, Attachments: []api.Attachment{a.Attachment}, Text: a.Caption,
		})
	})
}

// Warn shows a warning in the conversation of an agent that runs here.
func (m *Manager) Warn(ctx context.Context, agentID, text string) error {
	return m.show(ctx, agentID, func(r *runner) {
		r.transcript.addBeside(api.Item{Kind: api.ItemNotice, Level: api.LevelWarning, Text: api.Clip(text, api.MaxInlineBytes)})
	})
}

func (m *Manager) show(ctx context.Context, agentID string, change func(*runner)) error {
	_, err := m.call(context.WithoutCancel(ctx), agentID, func(r *runner) error {
		_, quietening := m.quietening.Load(r.id)
		switch {
		case !isLocal(r.agent):
			return errElsewhere(r.agent)
		case r.agent.Moving != nil && r.turn == nil && !quietening: // its conversation may have been packed already
			return errMoving(r.agent)
		}
		return r.request(func() error { change(r); return nil })
	})
	return err
}
