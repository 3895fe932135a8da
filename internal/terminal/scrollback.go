package terminal

import (
	"bytes"
	"slices"
	"sort"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	maxScrollbackBytes = 1 << 20
	pageBytes          = 32 << 10
	// maxPages bounds the short pages that resizing makes.
	maxPages = 1024
)

// scrollback is a terminal's latest output. It is given only whole characters and sequences,
// and forgets a page at a time, so a replay never starts in the middle of one.
type scrollback struct {
	pages []*page // never empty
	modes modes
}

// page is output that was written for one size.
type page struct {
	// start counts the bytes before it, forgotten ones too.
	start int64
	size  api.TerminalSize
	modes modes // at its start
	data  []byte
}

func (p *page) end() int64 { return p.start + int64(len(p.data)) }

func newScrollback(size api.TerminalSize) scrollback { return scrollback{pages: []*page{{size: size}}} }

func (s *scrollback) last() *page  { return s.pages[len(s.pages)-1] }
func (s *scrollback) start() int64 { return s.pages[0].start }
func (s *scrollback) end() int64   { return s.last().end() }

// addText ends a full page with a line, if one ends soon enough.
func (s *scrollback) addText(text []byte) {
	if len(s.last().data) >= pageBytes {
		if at := bytes.IndexByte(text, '\n'); at >= 0 {
			s.add(text[:at+1])
			s.turnPage(s.last().size)
			text = text[at+1:]
		}
	}
	s.add(text)
}

func (s *scrollback) add(whole []byte) {
	if len(s.last().data) >= 2*pageBytes {
		s.turnPage(s.last().size)
	}
	s.last().data = append(s.last().data, whole...)
}

func (s *scrollback) resetModes() {
	s.add(s.modes.undo())
	s.modes = modes{}
}

func (s *scrollback) turnPage(size api.TerminalSize) {
	if size != s.last().size {
		s.modes.region = "" // as a terminal forgets it
	}
	if len(s.last().data) == 0 {
		s.last().size, s.last().modes = size, s.modes
		return
	}
	s.pages = append(s.pages, &page{start: s.end(), size: size, modes: s.modes})
	for len(s.pages) > maxPages || s.end()-s.start() > maxScrollbackBytes {
		s.pages = slices.Delete(s.pages, 0, 1)
	}
}

// from returns the rest of the page that holds a position which is not forgotten. Those bytes never change.
func (s *scrollback) from(position int64) ([]byte, api.TerminalSize) {
	p := s.pages[sort.Search(len(s.pages)-1, func(i int) bool { return s.pages[i].end() > position })]
	return slices.Clip(p.data[position-p.start:]), p.size
}

// since joins what is kept from a position on.
func (s *scrollback) since(position int64) (all []byte) {
	for position = max(position, s.start()); position < s.end(); {
		data, _ := s.from(position)
		all, position = append(all, data...), position+int64(len(data))
	}
	return all
}
