package carry

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/git"
)

// Cargo is, for each part in turn: a pack, a pack of single blobs, LFS objects, ignored files and furniture, each if it
// was wished for. A pack comes in frames, since its size is not known, and ends with an empty one. A file has the size that was offered.

func (all sources) ship(ctx context.Context, w io.Writer, wished []wish) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	for i, s := range all {
		if err := s.ship(ctx, buffered, wished[i]); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

func (s *source) ship(ctx context.Context, w io.Writer, wished wish) error {
	if wished.Pack {
		difference, err := s.difference(ctx, wished)
		if err != nil {
			return err
		}
		if err := inFrames(w, func(w io.Writer) error { return s.repo.Pack(ctx, w, difference) }); err != nil {
			return err
		}
	}
	if len(wished.Blobs) > 0 {
		if err := inFrames(w, func(w io.Writer) error { return s.repo.PackBlobs(ctx, w, wished.Blobs) }); err != nil {
			return err
		}
	}
	for _, i := range wished.Large {
		from := lfsStoreOf(s.repo, s.config).path(s.Large[i].Sum)
		if !exists(from) && s.Large[i].Path != "" { // pruned, but still checked out
			from = s.repo.Abs(string(s.Large[i].Path))
		}
		if err := shipFile(w, from, s.Large[i].pointer); err != nil {
			return err
		}
	}
	for _, i := range wished.Listed {
		if err := shipFile(w, s.repo.Abs(string(s.Listed[i].Path)), s.Listed[i].pointer); err != nil {
			return err
		}
	}
	for _, i := range wished.Furniture {
		if err := s.shipPiece(w, s.Furniture[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) shipPiece(w io.Writer, piece attached) error {
	if text, made := s.limits[piece.Path]; made {
		_, err := w.Write(text)
		return err
	}
	return shipFile(w, s.checkout.Main.Abs(string(piece.Path)), piece.pointer)
}

func (s *source) difference(ctx context.Context, wished wish) (git.Difference, error) {
	known, err := s.repo.Objects(ctx, slices.Concat(wished.Haves, wished.Shallow))
	if err != nil {
		return git.Difference{}, err
	}
	d := git.Difference{
		Wants:   slices.AppendSeq(s.commits(), maps.Values(s.Shared)),
		Haves:   slices.DeleteFunc(slices.Clone(wished.Haves), func(id string) bool { return known[id].Type == "" }),
		Shallow: slices.DeleteFunc(slices.Clone(wished.Shallow), func(id string) bool { return known[id].Type != "commit" }),
	}
	if s.State == nil {
		return d, nil
	}
	// Git leaves out what a tree shares with HEAD, and sends the rest as deltas, only if it comes as a commit on top of that.
	for _, tree := range slices.Compact([]string{s.State.Staged, s.State.Tree}) {
		commit, err := s.repo.CommitTreeOnce(ctx, tree, "Spinney: on the way to another host", s.State.Head.Commit)
		if err != nil {
			return d, err
		}
		d.Wants = append(d.Wants, commit)
	}
	return d, nil
}

func shipFile(w io.Writer, path string, offered pointer) error {
	content, _, err := openFile(path)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	sent, err := sumOf(io.TeeReader(io.LimitReader(content, offered.Size), w))
	if err == nil && sent != offered {
		return api.Errorf(api.CodeRefused, "%s changed while it was being sent, or is damaged, so the agent's files were not carried. Stop what writes to it, and try again.", path)
	}
	return err
}

func inFrames(w io.Writer, write func(io.Writer) error) error {
	if err := write(frameWriter{w}); err != nil {
		return err
	}
	return binary.Write(w, binary.BigEndian, uint32(0))
}

type frameWriter struct{ w io.Writer }

func (f frameWriter) Write(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	if err := binary.Write(f.w, binary.BigEndian, uint32(len(p))); err != nil {
		return 0, err
	}
	return f.w.Write(p)
}

// frameReader ends with the empty frame.
type frameReader struct {
	r    io.Reader
	left uint32
	err  error
}

func (f *frameReader) Read(p []byte) (n int, err error) {
	if f.err == nil && f.left == 0 {
		if err := binary.Read(f.r, binary.BigEndian, &f.left); err != nil {
			f.err = cutShort(err)
		} else if f.left == 0 {
			f.err = io.EOF
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	n, err = f.r.Read(p[:min(int64(len(p)), int64(f.left))])
	if f.left -= uint32(n); err != nil {
		f.err = cutShort(err)
	}
	return n, f.err
}

// unpack prefers the link's account of a failure to git's, which only saw its input end.
func unpack(ctx context.Context, cargo io.Reader, q *git.Quarantine, how git.Arrival) error {
	frames := &frameReader{r: cargo}
	err := q.Unpack(ctx, frames, how)
	if err == nil {
		_, err = io.Copy(io.Discard, frames)
	}
	if errors.Is(frames.err, io.EOF) {
		return err
	}
	return cmp.Or(frames.err, err)
}

// meter counts cargo, says how far it has got, and can end it at a limit.
type meter struct {
	report       func(activity string)
	verb         string
	count, limit int64
}

func (m *meter) add(n int) error {
	const step = 8 << 20
	before := m.count
	if m.count += int64(n); m.count/step > before/step {
		m.report(fmt.Sprintf("%s files: %d MiB", m.verb, m.count>>20))
	}
	if m.limit > 0 && m.count > m.limit {
		return errTooMuch()
	}
	return nil
}

// Write lets a meter take a copy of a stream.
func (m *meter) Write(p []byte) (int, error) { return len(p), m.add(len(p)) }

func errTooMuch() error {
	return api.Errorf(api.CodeTooLarge, "The agent's new files on the host come to more than %d GiB, so they were not brought here. Remove or ignore some there, and try again.", maxCargoBytes>>30)
}
