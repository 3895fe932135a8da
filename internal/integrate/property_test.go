package integrate_test

import (
	"flag"
	"maps"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/integrate"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/testkit/gitrepo"
)

// Each case runs about a hundred git commands. Pass -rapid.checks for more.
func init() { _ = flag.Set("rapid.checks", "15") }

// The paths overlap, so that files and folders take each other's places.
var randomPaths = []string{"a", "b", "c", "d", "d/x", "d/e/y", "n", "n/z", "ignored"}

func scramble(t *rapid.T, r *gitrepo.Repo, who string) {
	for range rapid.IntRange(1, 4).Draw(t, who+" edits") {
		name := rapid.SampledFrom(randomPaths).Draw(t, "path")
		info, err := os.Lstat(r.Path(name))
		isFile := err == nil && info.Mode().IsRegular()
		switch action := rapid.SampledFrom([]string{"line", "line", "line", "mode", "stage", "CRLF", "delete", "binary", "link", "folder"}).Draw(t, "action"); {
		case action == "line" && isFile:
			line := rapid.SampledFrom([]string{"2", "9", "17"}).Draw(t, "line")
			edit(r, name, line, line+" by "+who)
		case action == "mode" && isFile:
			r.Chmod(name, rapid.SampledFrom([]os.FileMode{0o600, 0o640, 0o755}).Draw(t, "mode"))
		case action == "stage" && isFile:
			r.Git("add", "--force", name)
		case action == "CRLF" && isFile:
			r.Write(name, strings.ReplaceAll(strings.ReplaceAll(r.Read(name), "\r", ""), "\n", "\r\n"))
		default:
			replace(t, r, name, action, who)
		}
	}
}

func replace(t *rapid.T, r *gitrepo.Repo, name, action, who string) {
	for above := path.Dir(name); above != "."; above = path.Dir(above) {
		if info, err := os.Lstat(r.Path(above)); err == nil && !info.IsDir() {
			r.Remove(above)
		}
	}
	r.Remove(name)
	switch action {
	case "delete":
	case "binary":
		r.Write(name, "\x00"+who)
	case "link":
		r.Link(name, "nowhere-"+who)
	case "folder":
		require.NoError(t, os.MkdirAll(r.Path(name), 0o750))
	default:
		r.Write(name, text(name+who))
	}
}

func TestApplyAndUndoAreExact(outer *testing.T) {
	outer.Parallel()
	rapid.Check(outer, func(t *rapid.T) {
		user := gitrepo.Init(outer)
		user.Git("config", "core.autocrlf", rapid.SampledFrom([]string{"false", "input", "true"}).Draw(t, "autocrlf"))
		user.Write(".gitignore", "ignored\n")
		for _, name := range []string{"a", "b", "c", "d/x", "d/e/y"} {
			user.Write(name, text(name))
		}
		user.Commit("Start")
		s := startIn(outer, user, user.Dir)
		for range rapid.IntRange(1, 2).Draw(t, "rounds") {
			scramble(t, s.user, "user")
			scramble(t, s.work, "agent")
			checkRound(t, s)
		}
	})
}

func checkRound(t *rapid.T, s *scene) {
	before, fingerprint := s.user.Files(), s.user.Fingerprint()
	defer func() { require.Equal(t, fingerprint, s.user.Fingerprint()) }()
	undo := func() {
		_, err := s.log.Undo(t.Context(), oplog.Latest)
		require.NoError(t, err)
	}
	result, err := integrate.Apply(t.Context(), s.log, s.agents, s.agent, api.Apply{})
	if err != nil || result.Operation == nil {
		require.True(t, err == nil || len(api.AsError(err).Paths) > 0, "%v", err)
		require.Equal(t, before, s.user.Files())
		if api.HasCode(err, api.CodeConflict) {
			checkHandOver(t, s)
			checkSides(t, s)
		}
		return
	}
	applied := s.user.Files()
	requireOnlyListedChanged(t, before, applied, written(result))
	again, err := integrate.Apply(t.Context(), s.log, s.agents, s.agent, api.Apply{})
	require.NoError(t, err)
	require.Nil(t, again.Operation)

	undo()
	require.Equal(t, before, s.user.Files())
	if rapid.Bool().Draw(t, "redo") {
		undo()
	} else {
		chosen := api.Apply{Files: []api.FileRef{{Path: rapid.SampledFrom(written(result)).Draw(t, "chosen first")}}}
		_, err = integrate.Apply(t.Context(), s.log, s.agents, s.agent, chosen)
		require.NoError(t, err)
		_, err = integrate.Apply(t.Context(), s.log, s.agents, s.agent, api.Apply{})
		require.NoError(t, err)
	}
	require.Equal(t, applied, s.user.Files())
}

// checkHandOver requires that any conflict can be handed to the agent, blocks apply, and can be taken back.
func checkHandOver(t *rapid.T, s *scene) {
	before := s.work.Files()
	_, _, err := integrate.Resolve(t.Context(), s.log, s.agents, s.agent)
	require.NoError(t, err)
	_, err = integrate.Apply(t.Context(), s.log, s.agents, s.agent, api.Apply{})
	require.ErrorContains(t, err, "not finished resolving")
	_, err = s.log.Undo(t.Context(), oplog.Latest)
	require.NoError(t, err)
	require.Equal(t, before, s.work.Files())
}

// checkSides requires that any choice of sides settles the conflicts for good, and can be undone.
func checkSides(t *rapid.T, s *scene) {
	before := s.user.Files()
	preview, err := integrate.Preview(t.Context(), s.log, s.agents, s.agent)
	require.NoError(t, err)
	var request api.Apply
	for _, conflict := range preview.Conflicts {
		sides := []api.Side{api.SideYours, api.SideAgent}
		if conflict.Markable {
			sides = append(sides, api.SideMarkers)
		}
		request.Sides = append(request.Sides, api.SideChoice{Root: conflict.Root, Path: conflict.Path, Side: rapid.SampledFrom(sides).Draw(t, "side")})
	}
	if _, err = integrate.Apply(t.Context(), s.log, s.agents, s.agent, request); err != nil {
		require.ErrorContains(t, err, "in the way")
		require.Equal(t, before, s.user.Files())
		return
	}
	for name := range s.user.Files() {
		require.Contains(t, append([]string{".gitignore", "d/e"}, randomPaths...), name)
	}
	again, err := integrate.Apply(t.Context(), s.log, s.agents, s.agent, api.Apply{})
	require.NoError(t, err)
	require.Nil(t, again.Operation)
	_, err = s.log.Undo(t.Context(), oplog.Latest)
	require.NoError(t, err)
	require.Equal(t, before, s.user.Files())
}

func requireOnlyListedChanged(t *rapid.T, before, after map[string]string, listed []string) {
	unlisted := func(files map[string]string) map[string]string {
		files = maps.Clone(files)
		for _, name := range listed {
			delete(files, name)
		}
		maps.DeleteFunc(files, func(_, description string) bool { return description[0] == 'd' })
		return files
	}
	require.Equal(t, unlisted(before), unlisted(after))
}
