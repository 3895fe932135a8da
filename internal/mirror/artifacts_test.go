package mirror

import (
	"crypto/sha256"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

func TestASiteIsHeldToWhatAnArtifactCanBe(t *testing.T) {
	f := newFixture(t)
	var said []api.Attachment
	for _, change := range []func(*api.Attachment){
		func(*api.Attachment) {},
		func(a *api.Attachment) { a.Bytes = 4 },
		func(a *api.Attachment) { a.Name = "../run.log" },
		func(a *api.Attachment) { a.ID = "../../token" },
		func(a *api.Attachment) { a.ID = said[0].ID },
		func(a *api.Attachment) { a.Bytes = api.MaxArtifactBytes + 1 },
		func(a *api.Attachment) { a.Bytes = -1 },
		func(a *api.Attachment) { a.SHA256 = "" },
		func(a *api.Attachment) { a.MediaType = "text/html\r\nA: b" },
	} {
		file := api.Attachment{ID: api.NewID(), Name: "run.log", MediaType: "text/plain", Bytes: 5, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("a log")))}
		change(&file)
		said = append(said, file)
		f.say(api.Event{Kind: api.EventItemUpdated, Item: &api.Item{Number: len(said), Kind: api.ItemArtifact, Attachments: []api.Attachment{file}}})
	}
	f.say(api.Event{Kind: api.EventItemUpdated, Item: &api.Item{Number: 1, Kind: api.ItemArtifact, Attachments: said[:1], Text: "A caption"}})
	f.heard(f.mine.ID)

	kept := read(f, func(tx *store.Tx) ([]api.Artifact, error) { return tx.Artifacts(f.mine.ID) })
	require.Len(t, kept, 2)
	assert.Equal(t, "A caption", kept[0].Caption)
	file, err := f.agents.Attachment(f.ctx, f.mine.ID, kept[0].ID)
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.Equal(t, "a log", string(content), "no more is taken than was announced")
	_, err = f.agents.Attachment(f.ctx, f.mine.ID, kept[1].ID)
	assert.ErrorContains(t, err, "is not the one that the agent saved")
}
