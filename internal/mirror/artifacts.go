package mirror

import (
	"slices"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/store"
)

var (
	digestShape    = lexical.Lazy(`^[0-9a-f]{64}$`)
	mediaTypeShape = lexical.Lazy(`^[a-z]{1,20}/[a-z0-9.+-]{1,60}$`)
)

// artifactFits holds a site to the names and limits that this daemon would have kept to. An item of any other kind fits.
func artifactFits(tx *store.Tx, agentID string, item api.Item) (bool, error) {
	if item.Kind != api.ItemArtifact {
		return true, nil
	}
	a, ok := item.Artifact()
	if !ok || a.Name != api.ArtifactName(a.Name) || !digestShape().MatchString(a.SHA256) || !mediaTypeShape().MatchString(a.MediaType) ||
		utf8.RuneCountInString(a.Caption) > api.MaxCaptionRunes {
		return false, nil
	}
	kept, err := tx.Artifacts(agentID)
	if at := slices.IndexFunc(kept, func(was api.Artifact) bool { return was.Item == a.Item || was.ID == a.ID }); at >= 0 {
		return kept[at].Item == a.Item && kept[at].Attachment == a.Attachment, err // only its caption can change
	}
	return api.RoomForArtifact(kept, a.Name, int64(a.Bytes)) == nil, err
}
