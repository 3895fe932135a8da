package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
)

// fate is what became of a line.
type fate int

const (
	whole   fate = iota
	cut          // its long strings were shortened, and it is still valid JSON
	dropped      // only its start was kept
)

// readLine reads a line of any length, and keeps about limit bytes of it at most.
func readLine(from *bufio.Reader, limit int) ([]byte, fate, error) {
	var line []byte
	var cutter *stringCutter
	for {
		piece, err := from.ReadSlice('\n')
		if cutter == nil && len(line)+len(piece) > limit {
			cutter = &stringCutter{limit: limit / 4}
			line = cutter.append(line[:0], line)
		}
		if cutter == nil {
			line = append(line, piece...)
		} else if len(line) <= limit {
			line = cutter.append(line, piece)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case len(line) > limit:
			return line, dropped, err
		case cutter != nil:
			return line, cut, err
		default:
			return line, whole, err
		}
	}
}

// stringCutter copies JSON, and leaves out the ends of long strings.
type stringCutter struct {
	limit, length              int
	inString, escaped, cutting bool
	// hexDigits is what remains of a \u escape, which must not be split.
	hexDigits int
}

func (c *stringCutter) append(to, from []byte) []byte {
	for _, b := range from {
		switch {
		case !c.inString:
			c.inString, c.length = b == '"', 0
		case c.escaped:
			if c.escaped = false; b == 'u' {
				c.hexDigits = 4
			}
		case c.hexDigits > 0:
			c.hexDigits--
		case b == '"':
			c.inString, c.cutting = false, false
		default:
			c.escaped = b == '\\'
			c.cutting = c.cutting || (c.length > c.limit && b&0xC0 != 0x80) // not inside a character
		}
		c.length++
		if !c.cutting {
			to = append(to, b)
		}
	}
	return to
}

// identify reads the ID and the method from the start of a message, where programs put them.
func identify(start []byte) message {
	var m message
	decoder := json.NewDecoder(bytes.NewReader(start[:min(len(start), maxMessageBytes)]))
	for _, err := decoder.Token(); err == nil; {
		var key json.Token
		var value json.RawMessage
		if key, err = decoder.Token(); err == nil {
			err = decoder.Decode(&value)
		}
		switch key {
		case "id":
			m.ID = value
		case "method":
			_ = json.Unmarshal(value, &m.Method)
		}
	}
	return m
}
