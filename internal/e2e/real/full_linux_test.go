package real

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

const mountVariable = "SPINNEY_TEST_MAY_MOUNT"

// onSmallDisk reports whether temporary folders are now on a small file system. If not, it has run the test again in a process where they are.
func onSmallDisk(t *testing.T) bool {
	if os.Getenv(mountVariable) != "" {
		dir := os.Getenv(mountVariable)
		require.NoError(t, unix.Mount("tmpfs", dir, "tmpfs", 0, "size=64m"))
		t.Setenv("TMPDIR", dir)
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	cmd.Env = append(os.Environ(), mountVariable+"="+t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}, GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	t.Logf("%s", output)
	return false
}

// leave fills the disk until only this many bytes are free, and returns what frees it again.
func leave(t *testing.T, free int64) (release func()) {
	filler, err := os.Create(filepath.Join(os.TempDir(), "filler"))
	require.NoError(t, err)
	// The daemon may take some room between the two calls, as it sizes up an agent's changes.
	for err = unix.ENOSPC; errors.Is(err, unix.ENOSPC); {
		var disk unix.Statfs_t
		require.NoError(t, unix.Statfs(os.TempDir(), &disk))
		err = unix.Fallocate(int(filler.Fd()), 0, 0, int64(disk.Bavail)*disk.Bsize-free)
	}
	require.NoError(t, err)
	require.NoError(t, filler.Close())
	return func() { require.NoError(t, os.Remove(filler.Name())) }
}

// The repository, the home and the temporary folder share the disk. Each operation is tried with more and more room, so it runs out at many points.
func TestAFullDiskRefusesAndChangesNothing(t *testing.T) {
	if !onSmallDisk(t) {
		return
	}
	w := newWorld(t)
	c := w.Connect()
	w.model.Script("fill", scriptedmodel.Say("Done."))
	agent := w.Expect(c, w.start(c, "codex", "fill").ID, api.StatusDone)
	work := gitrepo.At(t, agent.Checkouts[0].Path)
	for _, name := range []string{"one", "two", "three"} {
		work.Write(name, strings.Repeat(name+"\n", 20_000))
	}
	for _, op := range []struct {
		name string
		run  func(*client.Client) error
	}{
		{"apply", func(c *client.Client) error { return errorOf(c.Apply(w.Ctx, agent.ID, api.Apply{})) }},
		{"undo", func(c *client.Client) error { return errorOf(c.Undo(w.Ctx, "latest")) }},
		{"promote", func(c *client.Client) error { return errorOf(c.Promote(w.Ctx, agent.ID)) }},
		{"demote", func(c *client.Client) error { return errorOf(c.Demote(w.Ctx, agent.ID, api.Demote{})) }},
		{"discard", func(c *client.Client) error { return errorOf(c.Discard(w.Ctx, agent.ID)) }},
		{"restore", func(c *client.Client) error { return errorOf(c.Restore(w.Ctx, agent.ID)) }},
		{"rewind", func(c *client.Client) error { return errorOf(c.Rewind(w.Ctx, agent.ID, api.Rewind{})) }},
	} {
		state := func() []gitrepo.State {
			if !work.Exists(".") {
				return []gitrepo.State{w.repo.State()}
			}
			return []gitrepo.State{w.repo.State(), work.State()}
		}
		before, refusals := state(), 0
		for free := int64(0); ; free += 16<<10 + free/8 {
			release := leave(t, free)
			err := op.run(c)
			release()
			if err == nil {
				break
			}
			refusals++
			require.Equal(t, api.CodeRefused, api.AsError(err).Code, "%s with %d bytes free: %v", op.name, free, err)
			require.Contains(t, err.Error(), "space", op.name)
			require.Equal(t, before, state(), "%s with %d bytes free: %v", op.name, free, err)
		}
		assert.Positive(t, refusals, op.name)
		assert.NotEqual(t, before, state(), op.name)
		t.Logf("%s was refused %d times", op.name, refusals)
	}
	w.repo.Git("fsck", "--strict")
}

func errorOf[T any](_ T, err error) error { return err }
