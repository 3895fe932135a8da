package snapshot_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/internal/git"
	"github.com/spinney-app/spinney/internal/snapshot"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

const ref = snapshot.RefPrefix + "test"

// save must change nothing of the user's.
func save(t *testing.T, r *gitrepo.Repo) snapshot.Snapshot {
	t.Helper()
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	before := r.Fingerprint()
	snap, err := snapshot.Save(t.Context(), repo, ref)
	require.NoError(t, err)
	assert.Equal(t, before, r.Fingerprint())
	loaded, err := snapshot.Load(t.Context(), repo, snap.Commit)
	require.NoError(t, err)
	loaded.Skipped = snap.Skipped
	assert.Equal(t, snap, loaded)
	return snap
}

func TestSaveHoldsFilesIndexAndHeadThroughGarbageCollection(t *testing.T) {
	r := gitrepo.New(t)
	r.Write("README.md", "staged")
	r.Git("add", "README.md")
	r.Write("README.md", "on disk")
	r.Write(".gitignore", "ignored")
	r.Write("ignored", "x")
	snap := save(t, r)
	r.Git("reset", "--hard")
	r.Git("gc", "--quiet", "--prune=now")

	assert.Equal(t, r.Head(), snap.Head)
	assert.Equal(t, "commit", r.Git("cat-file", "-t", ref))
	assert.Equal(t, ".gitignore\nREADME.md", r.Git("ls-tree", "--name-only", ref))
	assert.Equal(t, "on disk", r.Git("show", ref+":README.md"))
	assert.Equal(t, "staged", r.Git("show", snap.Index+":README.md"))
}

func TestSaveNeedsNoCommitIdentityKeyHookOrLock(t *testing.T) {
	r := gitrepo.Init(t)
	assert.Empty(t, r.Git("ls-tree", save(t, r).Tree))
	r.Git("config", "--remove-section", "user")
	for key, value := range map[string]string{
		"user.useConfigOnly": "true", "commit.gpgSign": "true", "gpg.program": "false", "core.autocrlf": "true", "core.safecrlf": "true",
	} {
		r.Git("config", key, value)
	}
	r.Hook("reference-transaction", "touch ran; exit 1")
	r.Hook("post-index-change", "touch ran")
	r.Write(".git/index.lock", "")
	r.Write("file", "x\n")

	assert.Empty(t, save(t, r).Head)
	assert.Equal(t, "x", r.Git("show", ref+":file"))
	assert.False(t, r.Exists("ran"))
	assert.True(t, r.Exists(".git/index.lock"))
}

func TestSaveKeepsEveryStageOfAnUnmergedIndex(t *testing.T) {
	r := gitrepo.New(t)
	r.Git("switch", "-c", "other")
	r.Write("README.md", "theirs\n")
	r.Commit("Theirs")
	r.Git("switch", "main")
	r.Write("README.md", "ours\n")
	r.Commit("Ours")
	_, err := r.TryGit("merge", "other")
	require.Error(t, err)

	snap := save(t, r)
	assert.Contains(t, r.Git("show", ref+":README.md"), "<<<<<<<")
	assert.Equal(t, "theirs", r.Git("show", snap.Index+"^:3/README.md"))
}

func TestWhatCannotBeHeldIsListedAndTheRestCaptured(t *testing.T) {
	r := gitrepo.New(t)
	gitrepo.InitAt(t, r.Path("empty repository"))
	gitrepo.InitAt(t, r.Path("repository")).Commit("Inner")
	r.Write("huge", "")
	require.NoError(t, os.Truncate(r.Path("huge"), snapshot.MaxUntrackedBytes+1))
	r.Write("small", "x")

	var skipped []string
	for _, skip := range save(t, r).Skipped {
		skipped = append(skipped, skip.Path)
	}
	assert.Equal(t, []string{"empty repository", "huge", "repository"}, skipped)
	assert.Equal(t, "README.md\nsmall", r.Git("ls-tree", "--name-only", ref))
}

func TestASameSizeEditInTheInstantOfStagingIsSeen(t *testing.T) {
	r := gitrepo.New(t)
	r.Git("config", "core.trustctime", "false")
	instant := time.Now().Add(-time.Hour)
	backdate := func(name string) { require.NoError(t, os.Chtimes(r.Path(name), instant, instant)) }
	r.Write("file", "one")
	backdate("file")
	r.Git("add", "file")
	backdate(".git/index")
	r.Write("file", "two")
	backdate("file")

	save(t, r)
	assert.Equal(t, "two", r.Git("show", ref+":file"))
}

func TestAFailedCaptureIsAnError(t *testing.T) {
	r := gitrepo.New(t)
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	_, err = snapshot.Save(t.Context(), repo, "refs/heads/main")
	require.Error(t, err)

	r.Git("config", "filter.broken.clean", "false")
	r.Git("config", "filter.broken.required", "true")
	r.Write(".gitattributes", "* filter=broken")
	_, err = snapshot.Save(t.Context(), repo, ref)
	assert.ErrorContains(t, err, "filter")
	assert.Empty(t, r.Git("for-each-ref", ref))
}
