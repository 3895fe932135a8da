package api

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestArtifactNames(t *testing.T) {
	for given, want := range map[string]string{
		"登录 é.png":                         "登录 é.png",
		"../../.bashrc":                    "bashrc",
		`--out\a:b*.txt `:                  "out-a-b-.txt",
		"a\u202egnp.exe\x00\xff":           "agnp.exe",
		"one\ntwo":                         "one two",
		"NUL.txt":                          "_NUL.txt",
		"..":                               "artifact",
		strings.Repeat("é", 200) + ".webm": strings.Repeat("é", 72) + ".webm",
		"con." + strings.Repeat("x", 200):  "_con." + strings.Repeat("x", 145),
	} {
		assert.Equal(t, want, ArtifactName(given))
		assert.Equal(t, want, ArtifactName(want), "a host's names are checked in this way")
	}
}

func TestRoomForArtifact(t *testing.T) {
	full := make([]Artifact, 10)
	for i := range full {
		full[i].Bytes = MaxArtifactBytes
	}
	assert.NoError(t, RoomForArtifact(full, "a", 24<<20))
	assert.ErrorContains(t, RoomForArtifact(full, "a", 24<<20+1), "1 GiB")
	assert.NoError(t, RoomForArtifact(make([]Artifact, MaxArtifacts-1), "a", MaxArtifactBytes))
	assert.ErrorContains(t, RoomForArtifact(make([]Artifact, MaxArtifacts), "a", 1), "at most 500")
}
