package mirror

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// maxAppendedBytes allows for text that was not UTF-8, each byte of which has become three.
const maxAppendedBytes = 3 * api.MaxInlineBytes

func (b *batch) takeTurn(tx *store.Tx, mine api.Agent, turn api.Turn) error {
	last, err := tx.LastTurn(mine.ID)
	if err != nil {
		return err
	}
	next := 1
	if last != nil {
		next = last.Number + 1
	}
	possible := turn.Status == api.StatusWorking
	if turn.EndedAt != nil {
		possible = slices.Contains([]api.Status{api.StatusDone, api.StatusFailed, api.StatusStopped, api.StatusInterrupted}, turn.Status)
	}
	if turn.Number < 1 || turn.Number > next || !possible || len(turn.Checkpoints) > len(mine.Checkouts) {
		return invalid("a turn that is out of order or malformed")
	}
	onHost, err := hosted(tx, mine)
	if err != nil {
		return err
	}
	turn.Checkpoints = append([]api.Checkpoint{}, turn.Checkpoints...)
	for i, c := range turn.Checkpoints {
		if !areObjects(c.Base, c.Before, c.After) || (c.Path != "" && !isPath(c.Path)) {
			return invalid("a malformed checkpoint")
		}
		if turn.Checkpoints[i].Root = mine.Checkouts[i].Root; !onHost {
			turn.Checkpoints[i].Path = mine.Checkouts[i].Path
		}
	}
	return tx.PutTurn(mine.ID, turn)
}

func (b *batch) takeItem(tx *store.Tx, mine api.Agent, item api.Item) error {
	count, err := tx.ItemCount(mine.ID)
	if err != nil {
		return err
	}
	if item.Number < 1 || item.Number > count+1 {
		return invalid("an item that is out of order")
	}
	fits, err := artifactFits(tx, mine.ID, item)
	if err != nil {
		return err
	}
	if !fits || !isWhole(item) || !areAttachments(item.Attachments) || item.Turn < 0 || item.Turn > maxTurns { // it keeps its number, so that those after it fit
		return tx.PutItem(mine.ID, api.Item{
			Number: item.Number, Turn: mine.Turns, Kind: api.ItemNotice, CreatedAt: item.CreatedAt, Level: api.LevelWarning,
			Text: b.site.Host + " sent a malformed entry here, which was left out.",
		})
	}
	if item.Approval != nil {
		b.vet(item.Approval, mine, *cmp.Or(item.Tool, &api.Tool{}))
	}
	if item.Result != nil {
		item.Result.Error = link.Clean(item.Result.Error)
	}
	if item.Setup != nil {
		roots, err := b.roots(mine)
		if err != nil {
			return err
		}
		item.Setup.Root, item.Setup.Error = roots.inward(item.Setup.Root), link.Clean(item.Setup.Error)
		item.Setup.Steps = append([]api.SetupStep{}, item.Setup.Steps...)
	}
	err = tx.PutItem(mine.ID, item)
	if long := (item.Tool != nil && item.Tool.OutputBytes > 0) || (item.Setup != nil && item.Setup.Output != ""); long && !item.Unsettled() {
		err = errors.Join(err, b.want(mine.ID, fetchOutput, strconv.Itoa(item.Number)))
	}
	for _, attachment := range item.Attachments {
		err = errors.Join(err, b.want(mine.ID, fetchAttachment, attachment.ID))
	}
	return err
}

// vet keeps an answer to a site's request from allowing anything else on this machine.
func (b *batch) vet(approval *api.Approval, mine api.Agent, call api.Tool) {
	if approval.Key != "" { // one answer goes to every request with the same key, and the same command is another matter on another machine
		approval.Key = permit.Key(mine.Workspace+"@"+b.site.Host, mine.Checkouts, call)
	}
	var dirs []string
	for _, c := range mine.Checkouts {
		dirs = append(dirs, c.Path)
	}
	if len(approval.Always) > 0 && !permit.CouldOffer(call, dirs, approval.Always) { // they would become rules here
		approval.Always = nil
	}
}

func (b *batch) takeAppended(tx *store.Tx, mine api.Agent, more api.Appended) error {
	count, err := tx.ItemCount(mine.ID)
	if err != nil {
		return err
	}
	if more.Item < 1 || more.Item > count || len(more.Text) > maxAppendedBytes {
		return invalid("text for no item, or too much of it")
	}
	if err := tx.AppendItemText(b.ctx, db.AppendItemTextParams{AgentID: mine.ID, Number: int64(more.Item), More: more.Text}); err != nil {
		return err
	}
	return tx.Emit(api.Event{Kind: api.EventItemAppended, AgentID: mine.ID, Appended: &more})
}

func (b *batch) roots(mine api.Agent) (rootNames, error) {
	v, err := readView(b.ctx, b.tx, mine)
	if v == nil {
		return rootNames{}, err
	}
	return rootNames{here: rootsOf(mine), there: v.Roots}, err
}
