package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/spinney-app/spinney/backend/api"
)

func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "settings.json")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func utf16(t *testing.T, text string, order unicode.Endianness) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestAFileAsPeopleSaveItLoadsLikeACleanOne(t *testing.T) {
	const clean = `{
  "defaultHarness": "café", // "mine" {
  "harnesses": {"café": {"command": ["a//b", "/* c \" "], "env": {"K": "v"},},},
  "worktreeMaxCount": 3, "trashRetentionDays": 0.5,
  /* newer */ "unknown": [1]
}`
	want := Defaults()
	want.DefaultHarness, want.WorktreeMaxCount, want.TrashRetentionDays = "café", 3, 0.5
	want.Harnesses = map[string]Harness{"café": {Command: []string{"a//b", `/* c " `}, Env: map[string]string{"K": "v"}}}
	for name, text := range map[string]string{
		"clean":              clean,
		"BOM":                "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 LE":          utf16(t, clean, unicode.LittleEndian),
		"UTF-16 BE":          utf16(t, clean, unicode.BigEndian),
		"no-break spaces":    strings.ReplaceAll(clean, "\n  ", "\n\u00a0\u00a0"),
		"comment at the end": clean + " // done",
	} {
		loaded, err := Load(save(t, text))
		assert.NoError(t, err, name)
		assert.Equal(t, want, loaded, name)
	}
}

func TestNoSettingsMeansTheDefaults(t *testing.T) {
	for _, path := range []string{save(t, ""), save(t, "\ufeff \n"), save(t, "// later"), save(t, "null"), filepath.Join(t.TempDir(), "absent")} {
		loaded, err := Load(path)
		assert.NoError(t, err)
		assert.Equal(t, Defaults(), loaded)
	}
}

func TestABrokenFileIsExplainedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  \"a\": 1\n  \"b\": 2\n}": "line 3, column 3: invalid character",
		"{\r\n  \"a\": 'b'\r\n}":       "line 2, column 8",
		"{\n  \"a\": 1":                "unexpected EOF",
		"{} /* open":                   "line 1, column 4: this comment is never closed",
		"[]":                           "line 1, column 1: the file needs an object",
		`{"maxWorkingAgents": "4"}`:    "line 1, column 22: maxWorkingAgents needs a whole number",
		`{"maxWorkingAgents": 0}`:      "line 1, column 22: maxWorkingAgents must be at least 1",
		"{\"harnesses\": {\n\"é\": {\"command\": \"a b\"}}}": "line 2, column 18: harnesses.command needs a list",
		`{"harnesses": {"a": {"env": {"K": 1}}}}`:            "line 1, column 35: harnesses.env needs text",
		`{"harnesses": {"a/b": {}}}`:                         "line 1, column 23: a harness's name",
		`{"harnesses": {"a": {"command": [""]}}}`:            "line 1, column 33: the command must start with a program",
		`{"worktreeMaxCount": 0}`:                            "line 1, column 22: worktreeMaxCount must be at least 1",
		`{"worktreeMaxCount": 2.5}`:                          "line 1, column 22: worktreeMaxCount needs a whole number",
		`{"worktreeCleanupIntervalHours": 0}`:                "line 1, column 34: worktreeCleanupIntervalHours must be more than 0",
		`{"trashRetentionDays": -1}`:                         "line 1, column 24: trashRetentionDays must be 0 or more",
		`{"snapshotRetentionDays": -1}`:                      "line 1, column 27: snapshotRetentionDays must be 0 or more",
		"{\"defaultHarness\": \"caf\xe9\"}":                  "line 1, column 20: this text is not UTF-8",
		strings.Repeat("[", 65):                              "limit of 64 levels",
		strings.Repeat(" ", api.MaxSettingsBytes+1):          "limit of 1 MiB",
	} {
		path := save(t, text)
		_, err := Load(path)
		assert.True(t, api.HasCode(err, api.CodeBadSettings), want)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLastGoodSettingsHoldWhileTheFileIsBroken(t *testing.T) {
	path := save(t, `{"maxWorkingAgents": 3}`)
	var announced []api.Settings
	file := Open(path, func(s api.Settings) { announced = append(announced, s) })
	assert.Equal(t, 3, file.Public().MaxWorkingAgents)

	require.NoError(t, os.WriteFile(path, []byte(`{"maxWorkingAgents": `), 0o600))
	for range 2 {
		current, err := file.Current()
		assert.Error(t, err)
		assert.Equal(t, 3, current.MaxWorkingAgents)
	}
	require.Len(t, announced, 1)
	assert.NotNil(t, announced[0].Error)
}

func TestAHugeRetentionIsALongTime(t *testing.T) {
	loaded, err := Load(save(t, `{"trashRetentionDays": 1e300, "snapshotRetentionDays": 999999999}`))
	require.NoError(t, err)
	assert.Greater(t, min(loaded.TrashRetention(), loaded.SnapshotRetention()), 99*365*24*time.Hour)
}
