package transfer

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"syscall"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/harness/catalog"
	"github.com/spinney-app/spinney/internal/store"
)

// A parcel travels as a compressed tar. After its head, each entry is named KIND/AGENT, and a file's has its path after that.
const (
	headEntry = "parcel"
	// pastEntry holds some of a conversation.
	pastEntry = "past"
	fileEntry = "file"
	// historyEntry describes the harness's own history, and contentEntry, which comes next, holds it.
	historyEntry = "history"
	contentEntry = "content"
)

const (
	maxJSONBytes   = 256 << 20
	maxParcelBytes = 8 << 30
	maxEntries     = 200_000
	itemsAtOnce    = 200
)

type past struct {
	Turns []api.Turn `json:"turns,omitempty"`
	Items []api.Item `json:"items,omitempty"`
}

type parcelWriter struct{ *tar.Writer }

func (w parcelWriter) add(name string, size int64, content io.Reader) error {
	if err := w.WriteHeader(&tar.Header{Name: name, Size: size, Typeflag: tar.TypeReg}); err != nil {
		return err
	}
	_, err := io.CopyN(w, content, size)
	return err
}

func (w parcelWriter) addJSON(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return w.add(name, int64(len(text)), bytes.NewReader(text))
}

// writeParcel leaves out the files that the other end has.
func (m *Mover) writeParcel(ctx context.Context, to io.Writer, p *parcel, have map[string]int64) error {
	buffered := bufio.NewWriterSize(to, 64<<10)
	packer, _ := gzip.NewWriterLevel(buffered, gzip.BestSpeed) // the level is valid
	w := parcelWriter{tar.NewWriter(packer)}
	if err := w.addJSON(headEntry, p); err != nil {
		return err
	}
	for _, one := range p.Agents {
		if p.direction == outwards {
			if err := m.writePast(ctx, w, one); err != nil {
				return err
			}
		}
		if !one.Goes {
			continue
		}
		if err := m.writeFiles(w, one.ID, have); err != nil {
			return err
		}
		if err := m.writeHistory(ctx, w, one); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), packer.Close(), buffered.Flush())
}

func (m *Mover) writePast(ctx context.Context, w parcelWriter, one *packed) error {
	page, err := store.Get(ctx, m.parts.Store, func(tx *store.Tx) (page past, err error) {
		page.Turns, err = tx.Turns(one.ID)
		return page, err
	})
	if err != nil {
		return err
	}
	held := one.relocateTurns(page.Turns)
	for first := 1; ; first += itemsAtOnce {
		page.Items, err = store.Get(ctx, m.parts.Store, func(tx *store.Tx) ([]api.Item, error) { return tx.Items(one.ID, first, first+itemsAtOnce-1) })
		if err != nil || len(page.Items)+len(page.Turns) == 0 {
			return err
		}
		one.relocatePrompt(page.Items, held)
		if err := w.addJSON(pastEntry+"/"+one.ID, page); err != nil {
			return err
		}
		page.Turns = nil
	}
}

// writeHistory sends none that cannot be read. The other end then falls back on Spinney's record, and says so.
func (m *Mover) writeHistory(ctx context.Context, w parcelWriter, one *packed) error {
	if one.Session == "" || !m.parts.Harnesses.MovesHistory(one.own.Harness) {
		return nil
	}
	history, content, err := m.parts.Harnesses.OpenHistory(ctx, one.conversation)
	if err != nil {
		slog.Warn("cannot read a harness's own history", "agent", one.ID, "error", err)
		return ctx.Err()
	}
	defer func() { _ = content.Close() }()
	if err := w.addJSON(historyEntry+"/"+one.ID, history); err != nil {
		return err
	}
	return w.add(contentEntry+"/"+one.ID, history.Size, content)
}

// unpacking is a parcel that is being read.
type unpacking struct {
	*Mover
	*parcel
	entries *tar.Reader
	history catalog.History
	// resumed holds the agents whose harness has its history.
	resumed map[string]bool
}

// readParcel gives the head to accept, which must unpack each member. It then puts the rest in place.
func (m *Mover) readParcel(ctx context.Context, from io.Reader, going direction, accept func(*parcel) error) (*parcel, error) {
	unpacker, err := gzip.NewReader(from)
	if err != nil {
		return nil, explainStream(err)
	}
	content := io.LimitReader(unpacker, maxParcelBytes)
	u := &unpacking{Mover: m, parcel: &parcel{direction: going}, entries: tar.NewReader(content), resumed: map[string]bool{}}
	if err := u.readHead(); err != nil {
		return nil, explainStream(err)
	}
	if err := accept(u.parcel); err != nil {
		return nil, explainDisk(err)
	}
	room := int64(maxParcelBytes) // a sparse entry is larger than what is read for it
	for count := 0; ; count++ {
		header, err := u.entries.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && (count == maxEntries || header.Size > room) {
			err = errDamaged("it is too large, or has too many parts")
		} else if err == nil {
			room -= header.Size
			err = u.take(ctx, header)
		}
		if err != nil {
			return nil, explainStream(err)
		}
	}
	if _, err := io.Copy(io.Discard, content); err != nil { // its checksum comes last
		return nil, explainStream(err)
	}
	return u.parcel, explainDisk(u.keepSessions(ctx))
}

func (u *unpacking) readHead() error {
	header, err := u.entries.Next()
	if err != nil {
		return err
	}
	if err := u.readJSON(header, u.parcel); err != nil {
		return err
	}
	if header.Name != headEntry || len(u.Agents) == 0 || slices.Contains(u.Agents, nil) || len(u.marks()) != len(u.Agents) {
		return errDamaged("it does not start with a list of agents")
	}
	for _, one := range u.Agents {
		if !agent.IsID(one.ID) || len(one.Stranded) > maxRows {
			return errDamaged("one of its agents is not valid")
		}
	}
	return nil
}

func (u *unpacking) readJSON(header *tar.Header, into any) error {
	if header.Size > maxJSONBytes {
		return api.Errorf(api.CodeTooLarge, "The agent was not moved, because a part of its conversation is larger than the limit of 256 MiB.")
	}
	text, err := io.ReadAll(u.entries)
	if err == nil && json.Unmarshal(text, into) != nil {
		return errDamaged("a part of it cannot be read")
	}
	return err
}

func (u *unpacking) take(ctx context.Context, header *tar.Header) error {
	kind, rest, _ := strings.Cut(header.Name, "/")
	id, name, _ := strings.Cut(rest, "/")
	one := u.find(id)
	switch {
	case one == nil || header.Typeflag != tar.TypeReg:
	case kind == pastEntry && u.direction == outwards:
		var page past
		if err := u.readJSON(header, &page); err != nil {
			return err
		}
		return u.parts.Store.Write(ctx, func(tx *store.Tx) error { return tx.PutPast(id, page.Turns, page.Items) })
	case !one.Goes:
	case kind == fileEntry:
		return u.putFile(id, name, header.Size, u.entries)
	case kind == historyEntry:
		u.history = catalog.History{}
		return u.readJSON(header, &u.history)
	case kind == contentEntry && header.Size == u.history.Size:
		return u.putHistory(ctx, one)
	}
	return errDamaged("it has a part that belongs to none of its agents")
}

// putHistory never lets a site name, and so overwrite, another of the user's conversations.
func (u *unpacking) putHistory(ctx context.Context, one *packed) error {
	err := u.parts.Harnesses.PutHistory(ctx, one.conversation, u.history, u.entries, one.mayReplace)
	if err != nil {
		slog.Warn("cannot give a harness its own history", "agent", one.ID, "error", err)
		return ctx.Err() // if the stream is at fault, the next entry says so
	}
	u.resumed[one.ID] = true
	return nil
}

// keepSessions leaves a harness without its history no session, since one from an earlier stay would lack the turns since.
func (u *unpacking) keepSessions(ctx context.Context) error {
	var writes []write
	for _, one := range u.Agents {
		switch c := one.conversation; {
		case u.resumed[one.ID]:
			writes = append(writes, func(tx *store.Tx) error { return tx.PutSession(one.ID, c.Session, c.Dir) })
		case one.Goes && u.direction == inwards:
			writes = append(writes, func(tx *store.Tx) error { return tx.PutSession(one.ID, "", "") })
		}
		if one.Goes && one.Session != "" && !u.resumed[one.ID] && u.parts.Harnesses.MovesHistory(one.own.Harness) {
			u.warn("The harness's own history of %q could not be moved, so the harness is given Spinney's record of the conversation instead.", one.own.Title)
		}
	}
	if writes == nil {
		return nil
	}
	return u.parts.Store.Write(ctx, all(writes...))
}

func explainStream(err error) error {
	for _, damage := range []error{io.EOF, io.ErrUnexpectedEOF, gzip.ErrChecksum, gzip.ErrHeader, tar.ErrHeader, tar.ErrInsecurePath} {
		if errors.Is(err, damage) {
			return errDamaged("it is cut short or garbled")
		}
	}
	return explainDisk(err)
}

func explainDisk(err error) error {
	if err != nil && (errors.Is(err, syscall.ENOSPC) || strings.Contains(err.Error(), "database or disk is full")) {
		return api.Errorf(api.CodeHostFailed, "The agent was not moved, because the disk that it was going to is full. Free some space there, and try again.")
	}
	return err
}
