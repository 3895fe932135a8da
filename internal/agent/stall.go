package agent

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
)

const (
	// watchInterval is the longest that a working turn goes without a look at the settings and at what other agents spent.
	watchInterval = 15 * time.Second
	shortestWatch = 20 * time.Millisecond
	// lapInterval bounds the working time that is not yet counted for the day.
	lapInterval = time.Minute

	// A run of up to longestCycle tool calls is a repeat once it has come this many times with the same results.
	repeatCount  = 4
	longestCycle = 3
	// Text is a repeat once this many bytes of it are one phrase again and again.
	repeatedBytes = 4 << 10
)

// heard notes a sign of life from the harness.
func (r *runner) heard() {
	if r.turn == nil {
		return
	}
	r.turn.heardAt = time.Now()
	if stall := r.agent.Stall; stall != nil && stall.Kind == api.StallSilent {
		r.agent.Stall = nil
	}
	r.offerSteering()
}

// watch is the running turn's timer, for what time alone brings about: silence, and the end of a budget.
func (r *runner) watch() {
	t := r.turn
	if t.watchDue = nil; r.agent.Status != api.StatusWorking {
		return
	}
	if time.Since(t.meter.workingSince) >= lapInterval {
		r.chargeTime()
	}
	r.checkBudget()
	next := watchInterval
	if t.pausing == nil {
		own, daily := r.accounts()
		next = daily.TimeLeft(next)
		for _, p := range own {
			next = p.TimeLeft(next)
		}
	}
	if r.agent.Terminal { // a script may edit in silence, which is no stall
		r.surveySoon(slowSurveyDelay)
	} else if limit := r.m.lastGoodSettings().StallAfter(); limit > 0 {
		silence := time.Since(t.heardAt)
		if silence >= limit && r.agent.Stall == nil {
			r.agent.Stall = &api.Stall{Kind: api.StallSilent, Since: t.heardAt.UTC(), Detail: r.describeSilence()}
		}
		next = min(next, limit-silence%limit)
	}
	t.watchDue = time.After(max(next, shortestWatch))
}

func (r *runner) describeSilence() string {
	if running := r.transcript.runningTools(); len(running) > 0 {
		return "No word from this tool call: " + describeDoing(*running[0].Tool)
	}
	return "No word from the harness or its model."
}

// noteRepeat flags the agent while detail says what it repeats.
func (r *runner) noteRepeat(detail string) {
	switch stall := r.agent.Stall; {
	case detail == "":
		r.agent.Stall = nil
	case stall == nil:
		r.agent.Stall = &api.Stall{Kind: api.StallRepeating, Since: time.Now().UTC(), Detail: detail}
	}
}

// repeats finds a turn that goes round in circles.
type repeats struct {
	calls  []uint64
	lastID string
	text   []byte
}

var repeatSeed = maphash.MakeSeed()

// addCall takes a finished tool call, and describes the repeat that it is part of, if any.
func (p *repeats) addCall(id string, tool api.Tool) string {
	if id == p.lastID && len(p.calls) > 0 { // more news of the same call
		p.calls = p.calls[:len(p.calls)-1]
	}
	sum := maphash.String(repeatSeed, fmt.Sprint(tool.Kind, tool.Status, tool.Title, tool.Paths, tool.Command, tool.Input, tool.Edits, tool.Output))
	p.calls, p.lastID, p.text = append(p.calls[max(len(p.calls)-repeatCount*longestCycle, 0):], sum), id, p.text[:0]
	for cycle := 1; cycle <= longestCycle && cycle*repeatCount <= len(p.calls); cycle++ {
		if last := p.calls[len(p.calls)-cycle*repeatCount:]; slices.Equal(last[cycle:], last[:len(last)-cycle]) {
			return "It keeps making the same tool calls with the same results. The last: " + describeDoing(tool)
		}
	}
	return ""
}

// addText takes more of a message. Each time that it has enough, it judges it, and describes the repeat if there is one.
func (p *repeats) addText(text string) (detail string, judged bool) {
	if p.text = append(p.text, text[max(len(text)-repeatedBytes, 0):]...); len(p.text) < repeatedBytes {
		return "", false
	}
	all := string(p.text)
	p.text = p.text[:0]
	period := strings.Index(all[1:], all[:len(all)/2]) + 1
	if period == 0 || period > len(all)/repeatCount || all[period:] != all[:len(all)-period] {
		return "", true
	}
	if phrase := all[:period]; strings.ContainsFunc(phrase, unicode.IsSpace) && strings.ContainsFunc(phrase, unicode.IsLetter) {
		return "It keeps writing the same words: " + api.OneLine(strings.ToValidUTF8(phrase, ""), shortTitleRunes), true
	}
	return "", true
}
