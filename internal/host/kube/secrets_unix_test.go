//go:build unix

package kube

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASecretThatCannotBeReadStaysAsTheClusterHasIt(t *testing.T) {
	dir := t.TempDir()
	held, err := json.Marshal(manifests{}.secret(map[string]string{"LOCKED": "held", "CHANGED": "old", "WITHDRAWN": "old"}))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "kubectl"), []byte("#!/bin/sh\necho '"+string(held)+"'\n"), 0o700))
	t.Setenv("PATH", dir)
	values, locked := map[string]string{"LOCKED": "", "CHANGED": "new"}, errors.New("the keyring is locked")
	d := New(Options{Secrets: func() (map[string]string, error) { return values, locked }})
	want := d.secret(map[string]string{"LOCKED": "held", "CHANGED": "new"})
	gives := func(forNewPod bool) {
		t.Helper()
		secret, err := d.secretNow(t.Context(), forNewPod)
		require.NoError(t, err)
		assert.Equal(t, want, secret)
	}
	gives(true)

	values["NEVER_SENT"] = ""
	gives(false)
	_, err = d.secretNow(t.Context(), true)
	assert.ErrorIs(t, err, locked)
}
