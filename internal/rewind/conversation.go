package rewind

import (
	"fmt"
	"slices"

	"github.com/spinney-app/spinney/internal/oplog"
)

// rewoundAfter returns the turns that will be out of the conversation. Going forward to a turn
// that is out brings back the conversation that led to it, and not what had been rewound before it ran.
func (p *plan) rewoundAfter() (rewound []int) {
	target, earlier := p.request.Turn, p.agent.RewoundTurns
	if !p.request.Conversation {
		return earlier
	}
	if slices.Contains(earlier, target) {
		earlier = p.history.rewoundAt(target)
	}
	for _, turn := range p.history.turns {
		if turn.Number > target || slices.Contains(earlier, turn.Number) {
			rewound = append(rewound, turn.Number)
		}
	}
	return rewound
}

// tellAgent plans what the conversation shows and the harness learns, for the rewind and for its undo.
func (p *plan) tellAgent(d *oplog.Draft, written []string) error {
	rewound := p.rewoundAfter()
	out, back := without(rewound, p.agent.RewoundTurns), without(p.agent.RewoundTurns, rewound)
	when := moment(p.request.Turn)
	do := oplog.AgentChange{Agent: p.agent.ID, Rewind: out, Unrewind: back}
	undo := oplog.AgentChange{Agent: p.agent.ID, Rewind: back, Unrewind: out, Notice: fmt.Sprintf("The rewind to %s was undone.", when)}
	do.Origins, undo.Origins = p.origins()
	switch {
	case len(out)+len(back) > 0:
		do.Notice = fmt.Sprintf("The files and the conversation were rewound to %s.", when)
	case len(written) > 0:
		do.Notice = fmt.Sprintf("The files were rewound to %s.", when)
		do.Briefing = oplog.Briefing(fmt.Sprintf("The user rewound the files to how they were %s of this conversation, so later edits may be gone.", when), written)
		undo.Briefing = oplog.Briefing(fmt.Sprintf("The user undid the rewind of the files to %s.", when), written)
	default:
		return nil
	}
	if len(out) > 0 {
		d.Touched("Took %s out of the conversation.", nameTurns(out))
	}
	if len(back) > 0 {
		d.Touched("Put %s back into the conversation.", nameTurns(back))
	}
	d.ChangeAgent(do, undo)
	return d.Remember(details{Turn: p.request.Turn, RewoundTurns: rewound})
}

func without(turns, others []int) []int {
	return slices.DeleteFunc(slices.Clone(turns), func(turn int) bool { return slices.Contains(others, turn) })
}

func nameTurns(turns []int) string {
	switch first, last := slices.Min(turns), slices.Max(turns); {
	case first == last:
		return fmt.Sprintf("turn %d", first)
	case last-first+1 == len(turns):
		return fmt.Sprintf("turns %d to %d", first, last)
	default:
		return fmt.Sprintf("%d of turns %d to %d", len(turns), first, last)
	}
}
