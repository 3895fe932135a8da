package terminal

import (
	"regexp"
	"slices"
	"time"
)

const (
	maxQueries = 64
	// answerPatience is shorter than the 2 seconds after which many programs give up.
	answerPatience = time.Second
)

// unattendedAnswers are for the queries that programs wait on, when no viewer answers.
var unattendedAnswers = map[string]string{
	"\x1b[c": "\x1b[?1;2c", "\x1b[0c": "\x1b[?1;2c",
	"\x1b[5n": "\x1b[0n",
	"\x1b[6n": "\x1b[1;1R", "\x1b[?6n": "\x1b[?1;1R",
}

// answer matches what a viewer types in reply to one of those.
var answer = regexp.MustCompile(`\x1b\[(\?[\d;]+c|[03]n|\??[\d;]+R)`)

// query is for a viewer once it has drawn the output before it.
type query struct {
	program  *Program
	position int64
	data     []byte
}

func (q *query) needsAnswer() bool { return unattendedAnswers[string(q.data)] != "" }

func (q *query) answerUnattended() {
	_ = q.program.keyboard.press([]byte(unattendedAnswers[string(q.data)])) // a full keyboard is not being read
}

// queries are what one viewer has yet to answer. The terminal's lock guards them.
type queries struct {
	unsent, awaited []*query
	// late counts the answers still to come for queries that were answered without the viewer.
	late int
}

// ask hands a query, or the bell, to the viewer that was last used. One that is stuck does not keep the program waiting.
func (p *Program) ask(data []byte) {
	t := p.terminal
	q := &query{p, t.scrollback.end(), data}
	if len(t.viewers) == 0 {
		q.answerUnattended()
		return
	}
	v := t.viewers[len(t.viewers)-1]
	if v.quiet || v.late > 0 && q.needsAnswer() || len(v.unsent)+len(v.awaited) >= maxQueries {
		q.answerUnattended()
		return
	}
	if v.unsent = append(v.unsent, q); q.needsAnswer() {
		time.AfterFunc(t.pool.answerPatience, func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			if slices.Contains(v.unsent, q) || slices.Contains(v.awaited, q) {
				v.passOnQueries()
			}
		})
	}
}

// nextQuery is nil unless one is due at this position. One whose program has ended would be answered to the next.
func (qs *queries) nextQuery(position int64, running *Program) []byte {
	for len(qs.unsent) > 0 && qs.unsent[0].position <= position {
		q := qs.unsent[0]
		if qs.unsent = qs.unsent[1:]; q.program != running {
			continue
		}
		if q.needsAnswer() {
			qs.awaited = append(qs.awaited, q)
		}
		return q.data
	}
	return nil
}

func (qs *queries) passOnQueries() {
	for _, q := range slices.Concat(qs.awaited, qs.unsent) {
		q.answerUnattended()
	}
	*qs = queries{late: qs.late + len(qs.awaited)}
}

// withoutLateAnswers notes the answers in a viewer's input, and takes out those that the program no longer expects.
func (qs *queries) withoutLateAnswers(keys []byte, running *Program) []byte {
	if len(keys) > 0 && keys[0] != escape { // a key, which any answer would have come before
		qs.late = 0
	}
	if qs.late+len(qs.awaited) == 0 {
		return keys
	}
	return answer.ReplaceAllFunc(keys, func(found []byte) []byte {
		switch {
		case qs.late > 0:
			qs.late--
			return nil
		case len(qs.awaited) > 0:
			asker := qs.awaited[0].program
			if qs.awaited = qs.awaited[1:]; asker != running {
				return nil
			}
		}
		return found
	})
}
