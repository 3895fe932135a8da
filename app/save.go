package main

import (
	"os"
	"path/filepath"

	"github.com/wailsapp/wails/v2/pkg/runtime"

	"github.com/spinney-app/spinney/backend/api"
)

// SaveFile shows the system's save dialog with name filled in, and writes text where the user says.
// It returns that path, or "" if the dialog is cancelled.
func (s *Shell) SaveFile(name, text string) (string, error) {
	path, err := runtime.SaveFileDialog(s.attached(), runtime.SaveDialogOptions{
		Title:                "Save as",
		DefaultDirectory:     dialogInHome("").DefaultDirectory,
		DefaultFilename:      filepath.Base(name),
		CanCreateDirectories: true,
	})
	if err != nil || path == "" {
		return "", err
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return "", api.Errorf(api.CodeUnavailable, "The file was not saved (%v). Choose a folder that you can write to.", err)
	}
	return path, nil
}
