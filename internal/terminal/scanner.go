package terminal

import "unicode/utf8"

const (
	bell   = 0x07
	escape = 0x1b
	// maxSequenceBytes holds a long hyperlink. A longer sequence is dropped.
	maxSequenceBytes = 4 << 10
)

type tokenKind int

const (
	tokenText    tokenKind = iota // characters and plain controls, such as a line feed
	tokenBell                     // no data
	tokenEscape                   // what follows ESC
	tokenControl                  // what follows ESC [
	tokenCommand                  // what is between ESC ] and its end
)

type scanState int

const (
	inText scanState = iota
	inEscape
	inControl
	inCommand
	inString // a device control string or its like, which is dropped
)

// scanner cuts a program's output into whole characters and whole escape sequences, however it was split into reads.
type scanner struct {
	state    scanState
	sequence []byte
	// partial is the start of a character whose end has not come.
	partial []byte
}

// scan calls emit for each token. The data is valid only during the call.
func (s *scanner) scan(data []byte, emit func(tokenKind, []byte)) {
	if len(s.partial) > 0 {
		data, s.partial = append(s.partial, data...), nil
	}
	for len(data) > 0 {
		if s.state == inText {
			data = s.scanText(data, emit)
		} else {
			s.step(data[0], emit)
			data = data[1:]
		}
	}
}

// scanText takes the text at the start of data and whatever ends it, and returns the rest.
func (s *scanner) scanText(data []byte, emit func(tokenKind, []byte)) []byte {
	end := 0
	for end < len(data) {
		if b := data[end]; b < utf8.RuneSelf && b != escape && b != bell && b != enquiry {
			end++
		} else if r, size := utf8.DecodeRune(data[end:]); size > 1 && r > 0x9f { // below are the C1 controls, which also begin sequences
			end += size
		} else {
			break
		}
	}
	if end > 0 {
		emit(tokenText, data[:end])
		return data[end:]
	}
	_, size := utf8.DecodeRune(data)
	switch {
	case data[0] == escape:
		s.begin(inEscape)
	case data[0] == bell:
		emit(tokenBell, nil)
	case !utf8.FullRune(data):
		s.partial = append(s.partial, data...)
		return nil
	case size == 1 && data[0] != enquiry:
		emit(tokenText, []byte(string(utf8.RuneError)))
	}
	return data[size:]
}

// enquiry makes some terminals type an answer.
const enquiry = 0x05

func (s *scanner) begin(state scanState) { s.state, s.sequence = state, s.sequence[:0] }

func (s *scanner) keep(b byte) {
	if len(s.sequence) <= maxSequenceBytes {
		s.sequence = append(s.sequence, b)
	}
}

func (s *scanner) finish(kind tokenKind, emit func(tokenKind, []byte)) {
	if s.state = inText; len(s.sequence) <= maxSequenceBytes {
		emit(kind, s.sequence)
	}
}

// step takes one byte of a sequence.
func (s *scanner) step(b byte, emit func(tokenKind, []byte)) {
	const cancel, substitute, del = 0x18, 0x1a, 0x7f
	switch {
	case b == cancel || b == substitute:
		s.state = inText
	case b == escape: // it ends a string too, as the first half of ESC \
		if s.state == inCommand {
			s.finish(tokenCommand, emit)
		}
		s.begin(inEscape)
	case s.state == inString:
	case s.state == inCommand && b == bell:
		s.finish(tokenCommand, emit)
	case b < ' ' || b == del:
	case s.state == inCommand:
		s.keep(b)
	case b > del:
		s.state = inText
	case s.state == inControl:
		if s.keep(b); b >= '@' {
			s.finish(tokenControl, emit)
		}
	default:
		s.stepEscape(b, emit)
	}
}

func (s *scanner) stepEscape(b byte, emit func(tokenKind, []byte)) {
	if len(s.sequence) == 0 {
		switch b {
		case '[':
			s.state = inControl
			return
		case ']':
			s.state = inCommand
			return
		case 'P', 'X', '^', '_', 'k': // the last is a title, for screen and tmux
			s.state = inString
			return
		case '\\':
			s.state = inText
			return
		}
	}
	if s.keep(b); b >= '0' {
		s.finish(tokenEscape, emit)
	}
}
