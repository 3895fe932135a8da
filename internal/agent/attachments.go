package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
)

const maxAttachments = 20

var imageTypes = []string{"image/png", "image/jpeg", "image/gif", "image/webp"}

// Attachment opens an artifact, or a file that was sent with a prompt.
func (m *Manager) Attachment(ctx context.Context, id, attachmentID string) (*os.File, error) {
	state, err := m.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenInRoot(m.attachmentDir(state.Agent.ID), attachmentID)
	if errors.Is(err, fs.ErrNotExist) && IsRemote(state.Agent) && IsID(attachmentID) {
		if err = m.FetchAttachment(ctx, state.Agent, attachmentID); err == nil {
			file, err = os.OpenInRoot(m.attachmentDir(state.Agent.ID), attachmentID)
		}
	}
	if errors.Is(err, fs.ErrNotExist) || !filepath.IsLocal(attachmentID) {
		return nil, api.Errorf(api.CodeNotFound, "Agent %s has no attachment %q.", state.Agent.ID, attachmentID)
	}
	return file, err
}

func (m *Manager) attachmentDir(agentID string) string {
	return filepath.Join(m.opts.OutputDir, agentID, "attachments")
}

// describeUploads goes by what each file holds, since its name can say anything.
func describeUploads(uploads []api.Upload) (attachments []api.Attachment, err error) {
	if len(uploads) > maxAttachments {
		return nil, api.Errorf(api.CodeTooLarge, "A prompt takes at most %d images. Send the rest with another.", maxAttachments)
	}
	for _, upload := range uploads {
		a := api.Attachment{
			ID: api.NewID(), Name: cmp.Or(api.OneLine(upload.Name, maxTitleRunes), "image"),
			MediaType: http.DetectContentType(upload.Data), Bytes: len(upload.Data),
		}
		if a.Bytes > api.MaxAttachmentBytes {
			return nil, api.Errorf(api.CodeTooLarge, "%s is larger than the limit of 20 MiB. Scale it down.", a.Name)
		}
		if !slices.Contains(imageTypes, a.MediaType) {
			return nil, api.Errorf(api.CodeInvalid, "%s is not a PNG, JPEG, GIF or WebP image. Name any other file in the prompt instead.", a.Name)
		}
		attachments = append(attachments, a)
	}
	return attachments, nil
}

// withUploads saves uploads for use to record, and removes them if it fails.
func (m *Manager) withUploads(agentID string, uploads []api.Upload, use func([]api.Attachment) error) error {
	attachments, err := describeUploads(uploads)
	for i, a := range attachments {
		if err = writeOutput(filepath.Join(m.attachmentDir(agentID), a.ID), string(uploads[i].Data)); err != nil {
			break
		}
	}
	if err == nil {
		err = use(attachments)
	}
	if err != nil {
		m.removeAttachments(agentID, attachments)
	}
	return err
}

func (m *Manager) removeAttachments(agentID string, attachments []api.Attachment) {
	for _, a := range attachments {
		_ = os.Remove(filepath.Join(m.attachmentDir(agentID), a.ID)) // one that stays only takes up room
	}
}

// images reads attachments for a harness. If it cannot have them all, the warning says why.
func (m *Manager) images(agentID string, attachments []api.Attachment, can api.Capabilities) (images []harness.Image, warning string) {
	if len(attachments) > 0 && !can.Images {
		return nil, "This harness or model takes no images, so the message was sent without them."
	}
	for _, a := range attachments {
		data, err := os.ReadFile(filepath.Join(m.attachmentDir(agentID), a.ID))
		if err != nil {
			warning = "The message was sent without " + a.Name + ": " + err.Error()
			continue
		}
		images = append(images, harness.Image{MediaType: a.MediaType, Data: data})
	}
	return images, warning
}
