//go:build unix

package carry_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/carry"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

type object = map[string]any

// rewriting changes the message of one step's answer.
func rewriting(t *testing.T, at string, change func(message object)) func(string, []byte) []byte {
	return func(step string, sent []byte) []byte {
		if step != at {
			return sent
		}
		var message object
		require.NoError(t, json.Unmarshal(sent[4:], &message))
		change(message)
		encoded, err := json.Marshal(message)
		require.NoError(t, err)
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...)
	}
}

func TestHomeRefusesWhatASiteShouldNotSay(t *testing.T) {
	t.Parallel()
	main := gitrepo.New(t)
	tr := newTrip(t, main.Dir)
	tr.leave()
	main.Git("switch", "--quiet", "--create", "private")
	private := main.Commit("Not the agent's")
	tr.there.Write("new", "news\n")
	head, own := tr.there.Head(), "refs/spinney/agents/"+tr.agent.ID+"/0/"
	treeOf := func(entries ...string) string { // each is "MODE NAME", and then an ID
		var raw []byte
		for i := 0; i < len(entries); i += 2 {
			id, err := hex.DecodeString(entries[i+1])
			require.NoError(t, err)
			raw = append(append(raw, entries[i]+"\x00"...), id...)
		}
		file := filepath.Join(t.TempDir(), "tree")
		require.NoError(t, os.WriteFile(file, raw, 0o600))
		return tr.there.Git("hash-object", "-w", "--literally", "-t", "tree", file)
	}
	blob := tr.there.Git("rev-parse", "HEAD:README.md")
	folder := treeOf("100644 config", blob)
	attached := func(path string) []any {
		return []any{object{"path": path, "mode": 0o644, "size": 0, "sum": strings.Repeat("0", 64)}}
	}
	huge := folder
	for range 8 {
		var entries []string
		for _, name := range "0123456789" {
			entries = append(entries, "40000 "+string(name), huge)
		}
		huge = treeOf(entries...)
	}
	afterHuge := tr.there.Git("commit-tree", "-m", "Small", "-p", tr.there.Git("commit-tree", "-m", "Huge", huge), "HEAD^{tree}")
	users, copied := main.State(), tr.here.State()

	for what, one := range map[string]struct {
		change func(part, state object)
		says   string
	}{
		"the user's branch":      {func(p, _ object) { p["refs"] = object{"refs/heads/main": head} }, "not the agent's"},
		"another agent's ref":    {func(p, _ object) { p["refs"] = object{"refs/spinney/agents/other/0/base": head} }, "not the agent's"},
		"a ref that climbs":      {func(p, _ object) { p["refs"] = object{own + "../../../../heads/main": head} }, "not the agent's"},
		"a ref to a file":        {func(p, _ object) { p["refs"] = object{own + "base": blob} }, "objects that git does not accept"},
		"a huge older commit":    {func(p, _ object) { p["refs"] = object{own + "turns/1/after": afterHuge} }, "more than 256 MiB"},
		"an option for an ID":    {func(_, s object) { s["tree"] = "--output=x" }, "not the ID of an object"},
		"a path outside":         {func(_, s object) { s["folders"] = object{"../outside": 0o755} }, "cannot be used"},
		"a set-user-ID file":     {func(_, s object) { s["modes"] = object{"new": uint32(fs.ModeSetuid | 0o755)} }, "cannot be used"},
		"ignored files, unasked": {func(p, _ object) { p["listed"] = attached(".env") }, "not asked for"},
		"a hook":                 {func(p, _ object) { p["listed"] = attached(".GIT/hooks/pre-commit") }, "the ignored file"},
		"another checkout":       {func(p, _ object) { p["checkout"] = 1 }, "does not have"},
		"a submodule outside":    {func(p, _ object) { p["module"], p["name"] = "lib", "../../hooks" }, "the submodule"},
		"a tree with .git":       {func(_, s object) { s["tree"] = treeOf("40000 .git", folder) }, "objects that git does not accept"},
		"a tree with ..":         {func(_, s object) { s["tree"] = treeOf("40000 ..", folder) }, "objects that git does not accept"},
		"a link that is a folder": {
			func(_, s object) { s["tree"] = treeOf("120000 a", blob, "40000 a", folder) }, "objects that git does not accept",
		},
		"other files": {func(_, s object) { s["tree"] = folder }, "not the ones that it described"},
	} {
		tr.wire.answer = rewriting(t, "describe", func(message object) {
			part := message["parts"].([]any)[0].(object)
			one.change(part, part["state"].(object))
		})
		_, err := tr.tryPull(carry.Request{})
		assert.ErrorContains(t, err, one.says, what)
		assert.True(t, api.HasCode(err, api.CodeHostFailed), what)
	}
	tr.wire.answer = func(string, []byte) []byte { return []byte{0xff, 0xff, 0xff, 0xff} }
	_, err := tr.tryPull(carry.Request{})
	requireCode(t, err, api.CodeTooLarge, "more than 64 MiB")

	tr.wire.answer = rewriting(t, "offer", func(message object) { message["wishes"].([]any)[0].(object)["blobs"] = []string{private} })
	_, err = tr.tryPush(carry.Request{})
	requireCode(t, err, api.CodeHostFailed, "not offered")
	tr.wire.answer = rewriting(t, "deliver", func(message object) { message["prints"] = object{} })
	_, err = tr.tryPush(carry.Request{Force: true})
	requireCode(t, err, api.CodeHostFailed, "a receipt for other files")

	assert.Equal(t, users, main.State())
	assert.Equal(t, copied, tr.here.State())
	assert.NotContains(t, main.Git("cat-file", "--batch-all-objects", "--batch-check"), treeOf("40000 .git", folder))

	tr.wire.answer = nil
	tr.wire.request = func(_ string, sent []byte) []byte {
		assert.False(t, bytes.Contains(sent, []byte(private)), "a site does not learn of the user's other commits")
		return sent
	}
	tr.there.Git("update-ref", own+"overwritten/a", tr.there.Commit("Newer"))
	main.Git("update-ref", own+"overwritten/a", head)
	tr.pull()
	assert.Equal(t, head, main.Git("rev-parse", own+"overwritten/a"), "nor can it move what home has saved")
	tr.agent.Checkouts[0].BaseBranch = "private"
	tr.push()
}

func TestAFullDiskIsNamed(t *testing.T) {
	full := &fs.PathError{Op: "write", Path: "file", Err: syscall.ENOSPC}
	requireCode(t, carry.Explain(full, "the host"), api.CodeHostFailed, "The disk on the host is full")
	requireCode(t, carry.Explain(full, "this machine"), api.CodeRefused, "The disk on this machine is full")
	other := errors.New("something else")
	assert.Equal(t, other, carry.Explain(other, "the host"))
}

func TestOnlyAnAddressWithoutCredentialsIsSent(t *testing.T) {
	for address, sent := range map[string]string{
		"https://token@example.com/a.git?key=1": "https://example.com/a.git",
		"ssh://git:pass@example.com:22/a.git":   "ssh://git@example.com:22/a.git",
		"git@example.com:a/b.git":               "git@example.com:a/b.git",
		"file:///home/me/a":                     "",
		"../a:b":                                "",
		`C:\a`:                                  "",
		"ext::sh -c x":                          "",
	} {
		assert.Equal(t, sent, carry.PublicURL(address), address)
	}
}

func TestPathsStayOutOfGitsOwnFolder(t *testing.T) {
	for _, path := range []string{"", "/a", "a//b", "a/", "./a", "a/../b", ".git", "a/.Git/b", ".git. ", "GIT~1/a", ".git::$INDEX_ALLOCATION/a", ".g\u200cit/a", `a\.git\b`, "a\x00b"} {
		assert.False(t, carry.ValidPath(path), "%q", path)
	}
	for _, path := range []string{".gitignore", ".github/a", "-a", "a b\n\xff", "..a", `a\b`, "a:b"} {
		assert.True(t, carry.ValidPath(path), "%q", path)
	}
}
