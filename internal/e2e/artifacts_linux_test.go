package e2e

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/sandbox"
	"github.com/spinney-app/spinney/internal/testkit/fakegithub"
	"github.com/spinney-app/spinney/internal/testkit/scriptedmodel"
)

const (
	pngStart = "\x89PNG\r\n\x1a\n\x00"
	savePNG  = `run printf '\211PNG\r\n\032\n\000' > "$SPINNEY_ARTIFACTS/shot.png"`
)

// artifacts lists an agent's, each as NAME=CONTENT.
func (w *world) artifacts(id string) (all []string) {
	w.t.Helper()
	for _, artifact := range must(w.c.Artifacts(w.Ctx, id))(w.t).Artifacts {
		var content strings.Builder
		require.NoError(w.t, w.c.Attachment(w.Ctx, id, artifact.ID, &content))
		all = append(all, artifact.Name+"="+content.String())
	}
	return all
}

func (w *world) untilArtifact(id, name string) {
	w.t.Helper()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(w.t, err)
		if event.Item != nil && event.Item.Kind == api.ItemArtifact && event.Item.Attachments[0].Name == name {
			return
		}
	}
}

func TestArtifactsAppearDuringATurnOnceEachAndAreOnlyEverDownloads(t *testing.T) {
	w := newWorld(t)
	piece := func(text string) string {
		return `update {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "` + text + `"}}`
	}
	gate, open := w.gate()
	const page = "<html><script>alert(1)</script>"
	id := w.startWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: script(
		"write report.html "+page, ownTool("save_artifact", toolArguments{"path": "report.html", "caption": "Coverage by package"}),
		ownTool("save_artifact", toolArguments{"path": filepath.Join(w.Dir, "token")}), savePNG, piece("One "), gate, piece("message."), "wait",
	)}).ID
	w.untilArtifact(id, "shot.png")
	open()
	for event, err := range w.c.Events(w.Ctx, client.EventQuery{Agent: id, Follow: true}) {
		require.NoError(t, err)
		if (event.Appended != nil && event.Appended.Text == "message.") || (event.Item != nil && strings.HasSuffix(event.Item.Text, "message.")) {
			break
		}
	}
	assert.True(t, strings.HasSuffix(w.lastSaid(id), "One message."), "an artifact does not cut a message in two")
	assert.Contains(t, w.outcomesOf(id, "save_artifact")[1], "outside your checkouts")

	// What a crash kept the daemon from seeing is taken at its next start.
	w.killDaemon()
	folder := filepath.Join(w.Dir, "outputs", id, "artifacts")
	require.NoError(t, os.WriteFile(filepath.Join(folder, "late.log"), []byte("late"), 0o600))
	w.c = w.Connect()
	w.untilArtifact(id, "late.log")
	agent := w.anotherTurn(id, `run printf later > "$SPINNEY_ARTIFACTS/late.log"`)
	all := []string{"report.html=" + page + "\n", "shot.png=" + pngStart, "late.log=late", "late.log=later"}
	assert.Equal(t, all, w.artifacts(id))
	assert.Equal(t, "?? report.html", w.checkout(agent).Git("status", "--porcelain"))

	assert.Contains(t, w.Run("log", id), "[artifact] report.html: Coverage by package\n")
	assert.Contains(t, w.Run("search", "--json", "coverage by package"), `"kind": "artifact"`)
	assert.Regexp(t, `shot.png +image/png +9 bytes`, w.Run("artifacts", id))
	saved := t.TempDir()
	w.Run("artifacts", id, "--save", saved)
	assert.Equal(t, filepath.Join(saved, "late-3.log"), strings.TrimSpace(w.Run("artifacts", id, "late.log", "--save", saved)))
	assert.Equal(t, "later", string(must(os.ReadFile(filepath.Join(saved, "late-3.log")))(t)))

	address := must(w.c.Daemon(w.Ctx))(t).URL + "/v1/agents/" + id
	get := func(path, part string) (*http.Response, string) {
		request := must(http.NewRequestWithContext(w.Ctx, http.MethodGet, address+path, nil))(t)
		request.Header = http.Header{"Authorization": {"Bearer " + w.c.Token()}, "Range": {part}}
		response := must(http.DefaultClient.Do(request))(t)
		defer func() { _ = response.Body.Close() }()
		return response, string(must(io.ReadAll(response.Body))(t))
	}
	_, exported := get("/export", "")                                                                     //nolint:bodyclose // get has
	response, part := get("/attachments/"+must(w.c.Artifacts(w.Ctx, id))(t).Artifacts[0].ID, "bytes=1-4") //nolint:bodyclose // get has
	assert.Contains(t, exported, "**Artifact** `report.html` (not included here) Coverage by package")
	assert.Equal(t, []any{http.StatusPartialContent, "html"}, []any{response.StatusCode, part})
	assert.Subset(t, response.Header, http.Header{
		"Content-Type": {"application/octet-stream"}, "Content-Disposition": {"attachment"}, "X-Content-Type-Options": {"nosniff"},
		"Content-Security-Policy": {"default-src 'none'; frame-ancestors 'none'; sandbox"},
	})

	w.Run("discard", id)
	w.Run("restore", id)
	w.anotherTurn(id, "say back")
	assert.Equal(t, all, w.artifacts(id))
}

func TestEveryKindOfHarnessCanWriteToItsFolderInASandbox(t *testing.T) {
	t.Parallel()
	for _, kind := range []api.SandboxKind{api.SandboxBubblewrap, api.SandboxLandlock} {
		t.Run(string(kind), func(t *testing.T) {
			w, model := newWorld(t), scriptedmodel.Start(t)
			settings := scriptedSettings(t)
			settings["providers"] = map[string]any{"lab": map[string]any{"api": "anthropic", "baseUrl": model.URL}}
			w.WriteSettings(settings)
			w.Run("daemon", "stop")
			w.Env = append(w.Env, sandbox.KindVariable+"="+string(kind))
			w.c = w.Connect()
			const command = `a=$SPINNEY_ARTIFACTS; printf made > $a/a.log; cat $a/../../../token > $a/token.txt; echo x > $a/../beside; true`
			model.Script("Show it.", scriptedmodel.Run(command), scriptedmodel.Say("Shown."))
			for _, request := range []api.StartAgent{
				{Prompt: "run " + command}, {Harness: api.HarnessTerminal, Prompt: command}, {Harness: api.HarnessBuiltin, Model: "lab/m1", Prompt: "Show it."},
			} {
				request.Permissions = api.PermissionsAuto
				agent := w.expect(w.startWith(request).ID, api.StatusDone)
				assert.Equal(t, kind, agent.Sandbox.Kind)
				assert.Equal(t, []string{"a.log=made"}, w.artifacts(agent.ID), agent.Harness)
				assert.NoFileExists(t, filepath.Join(w.Dir, "outputs", agent.ID, "beside"))
				if agent.Harness == api.HarnessBuiltin {
					script := model.Script("Write it.", scriptedmodel.Write(filepath.Join(w.Dir, "outputs", agent.ID, "artifacts", "b.md"), "written"))
					w.anotherTurn(agent.ID, "Write it.")
					assert.Contains(t, w.artifacts(agent.ID), "b.md=written")
					assert.Contains(t, script.Requests()[0].Body, "$SPINNEY_ARTIFACTS")
				}
			}
		})
	}
}

func TestArtifactsComeHomeFromAHostAndGoWhereTheAgentGoes(t *testing.T) {
	w := newWorld(t)
	h := w.addSSHHost("box")
	id := w.expect(w.startWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: savePNG}).ID, api.StatusDone).ID
	w.moveTo(id, h.Name)
	there := h.client()
	require.NoError(t, there.Attachment(w.Ctx, id, must(there.Artifacts(w.Ctx, id))(t).Artifacts[0].ID, io.Discard))

	// It is larger than a prompt's attachment may be, and is fetched unasked.
	w.anotherTurn(id, `run printf '%21000000s' end > "$SPINNEY_ARTIFACTS/long.log"`)
	long := must(w.c.Artifacts(w.Ctx, id))(t).Artifacts[1]
	require.Eventually(t, func() bool { // no event tells of a fetch
		_, err := os.Stat(filepath.Join(w.Dir, "outputs", id, "attachments", long.ID))
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	h.cut()
	all := w.artifacts(id)
	assert.True(t, len(all) == 2 && all[0] == "shot.png="+pngStart && len(all[1]) == len("long.log=")+21000000)
	w.untilLink(id, api.LinkUnreachable)
	fork := must(w.c.TakeOver(w.Ctx, id))(t).Agent
	assert.True(t, assert.ObjectsAreEqual(all, w.artifacts(fork.ID)))

	h.mend()
	w.moveTo(id, api.HostLocal)
	w.anotherTurn(id, "say home")
	assert.True(t, assert.ObjectsAreEqual(all, w.artifacts(id)))
}

func TestOnGitHubArtifactsArePublishedOnlyWhenAskedAndCommentedOnce(t *testing.T) {
	w := newPublisher(t, fakegithub.Owner)
	hub, repo := w.hub, w.publish("owner/app", w.repo, "origin")
	id := w.expect(w.startWith(api.StartAgent{Permissions: api.PermissionsAuto, Prompt: script(
		"write a.txt a", ownTool("save_artifact", toolArguments{"name": "test.log", "text": "12 passed"}), savePNG,
	)}).ID, api.StatusDone).ID
	saved := must(w.c.Artifacts(w.Ctx, id))(t).Artifacts
	request := api.AttachArtifacts{Artifacts: []string{saved[1].ID, saved[0].ID}}
	_, err := w.c.AttachArtifacts(w.Ctx, id, request)
	requireCode(t, api.CodeNotFound, err)

	must(w.c.OpenPullRequests(w.Ctx, id, api.OpenPullRequests{}))(t)
	pull, branches := repo.Pulls()[0], repo.Git("for-each-ref", "refs/heads")
	plan := must(w.c.PreviewAttachArtifacts(w.Ctx, id, request))(t)
	assert.Equal(t, []any{api.AttachQuote, api.AttachPublish, "owner/app"}, []any{plan.Artifacts[0].Way, plan.Artifacts[1].Way, plan.PublishedIn})
	_, err = w.c.AttachArtifacts(w.Ctx, id, request)
	assert.Contains(t, requireCode(t, api.CodeRefused, err).Message, "--publish")
	assert.Empty(t, repo.Git("for-each-ref", "refs/artifacts"))

	request.Publish = true
	lift := hub.Inject(fakegithub.Fault{Kind: fakegithub.Outage, Operation: "issues/create-comment"})
	_, err = w.c.AttachArtifacts(w.Ctx, id, request)
	require.Error(t, err)
	lift()
	hub.Inject(fakegithub.Fault{Kind: fakegithub.LostReply, Operation: "issues/create-comment", Times: 1})
	assert.Equal(t, pull.URL, strings.TrimSpace(w.Run("artifacts", id, "--attach", "--publish")))
	assert.True(t, must(w.c.AttachArtifacts(w.Ctx, id, request))(t).Existed)

	comments, commit, file := pull.View().Comments, repo.Git("rev-parse", plan.Ref), saved[1].ID+"-shot.png"
	require.Len(t, comments, 1)
	assert.Contains(t, comments[0].Body, "\n 12 passed\n")
	assert.Contains(t, comments[0].Body, "![shot.png]("+hub.URL+"/owner/app/raw/"+commit+"/"+file+")")
	assert.Equal(t, []string{file, commit, "9"}, []string{repo.Git("ls-tree", "--name-only", commit), repo.Git("rev-list", commit), repo.Git("cat-file", "-s", commit+":"+file)})
	assert.Equal(t, branches, repo.Git("for-each-ref", "refs/heads"))
	assert.NotContains(t, w.repo.Git("cat-file", "--batch-all-objects", "--batch-check"), commit, "the user's repository keeps none of it")
}
