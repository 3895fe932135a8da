package scriptedmodel

import (
	"strings"
	"sync"
)

// ledger remembers the reasoning that was issued, as the real APIs do through signatures.
type ledger struct{ thoughts sync.Map }

func (l *ledger) add(t *thought) { l.thoughts.Store(t.tag, t) }

// behind returns the reasoning of the reply that an ID or a signature came from, or nil.
func (l *ledger) behind(id string) *thought {
	parts := strings.Split(id, "_")
	if len(parts) != 3 {
		return nil
	}
	found, _ := l.thoughts.Load(parts[1])
	issued, _ := found.(*thought)
	return issued
}

func (t *thought) signature() string { return "sig_" + t.tag + "_0" }

// signed returns the reasoning that has exactly this signature, or nil.
func (l *ledger) signed(signature string) *thought {
	if issued := l.behind(signature); issued != nil && issued.signature() == signature {
		return issued
	}
	return nil
}
