package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/spinney-app/spinney/backend/api"
)

// artifactTimeout allows for one that is still on another host.
const artifactTimeout = 10 * time.Minute

// SaveFile shows the system's save dialog with name filled in, and writes text where the user says.
// It returns that path, or "" if the dialog is cancelled.
func (s *Shell) SaveFile(name, text string) (string, error) { return s.saveAs(name, []byte(text)) }

// SaveArtifact is SaveFile for one of an agent's artifacts, which may be too large to pass through the page.
func (s *Shell) SaveArtifact(agentID, artifactID, name string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), artifactTimeout)
	defer cancel()
	c, err := s.connect(ctx)
	if err != nil {
		return "", err
	}
	defer c.Close()
	var content bytes.Buffer // read first, so that a failure replaces no file
	if err := c.Attachment(ctx, agentID, artifactID, &content); err != nil {
		return "", err
	}
	return s.saveAs(name, content.Bytes())
}

func (s *Shell) saveAs(name string, content []byte) (string, error) {
	path, err := runtime.SaveFileDialog(s.attached(), runtime.SaveDialogOptions{
		Title:                "Save as",
		DefaultDirectory:     dialogInHome("").DefaultDirectory,
		DefaultFilename:      filepath.Base(name),
		CanCreateDirectories: true,
	})
	if err != nil || path == "" {
		return "", err
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return "", api.Errorf(api.CodeUnavailable, "The file was not saved (%v). Choose a folder that you can write to.", err)
	}
	return path, nil
}
