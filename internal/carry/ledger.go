package carry

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
)

// prints has the fingerprint of each part that is checked out.
type prints = oplog.ByName[fingerprint]

// ledger is what one end remembers of an agent between calls.
type ledger struct {
	// Made is the worktrees that were made here. They are not whole while Making is set.
	Made   []api.Checkout `json:"made,omitempty"`
	Making bool           `json:"making,omitempty"`
	// Agreed is what both ends last had. At a site, that is what it last received, or home confirmed for a move.
	Agreed agreement `json:"agreed"`

	// Home notes each exchange before it begins, since a crash or a lost link can hide how it ended.
	Incoming agreement `json:"incoming"`
	Sent     agreement `json:"sent"`
	// Branches maps the names of the copy's branches to the site's, for each part.
	Branches oplog.ByName[map[string]string] `json:"branches,omitempty"`

	// BaseBranches has each checkout's, from when the agent left.
	BaseBranches map[int]string `json:"baseBranches,omitempty"`

	// Delivery is the ID of Sent at home, and at a site that of the last one which was completed.
	Delivery string `json:"delivery,omitempty"`
	// With and Listed are, at a site, the other agents whose refs came, and the ignored files that home has.
	With   []string `json:"with,omitempty"`
	Listed []key    `json:"listed,omitempty"`

	file string
}

// agreement is a state of all the parts.
type agreement struct {
	Prints prints               `json:"prints"`
	Trees  oplog.ByName[Agreed] `json:"trees"`
}

func (c *Carrier) openLedger(agentID, end string) (*ledger, error) {
	if !idPattern().MatchString(agentID) {
		return nil, api.Errorf(api.CodeInvalid, "%q is not the ID of an agent.", agentID)
	}
	l := &ledger{file: c.path("ledgers", agentID+map[string]string{atHome: ".home.json", atSite: ".site.json"}[end])}
	saved, err := os.ReadFile(l.file)
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if err != nil {
		return nil, err
	}
	if json.Unmarshal(saved, l) != nil { // with none, nothing is overwritten unasked
		return &ledger{file: l.file}, nil
	}
	return l, nil
}

func (l *ledger) save() error {
	encoded, err := json.Marshal(l)
	if err != nil {
		return err
	}
	return putFile(l.file, encoded)
}

// Forget drops what home remembers of an agent that has no more use for it.
func (c *Carrier) Forget(agentID string) {
	if l, err := c.openLedger(agentID, atHome); err == nil {
		_ = os.Remove(l.file)
	}
}

// siteBranch returns the site's name for one of the copy's branches.
func (l *ledger) siteBranch(k key, branch string) string {
	if mapped, ok := l.Branches[k][branch]; ok {
		return mapped
	}
	return branch
}

func (l *ledger) nameBranch(k key, ours, theirs string) {
	if ours == "" || theirs == "" {
		return
	}
	if l.Branches == nil {
		l.Branches = oplog.ByName[map[string]string]{}
	}
	if l.Branches[k] == nil {
		l.Branches[k] = map[string]string{}
	}
	maps.DeleteFunc(l.Branches[k], func(_, other string) bool { return other == theirs })
	l.Branches[k][ours] = theirs
}

// stateOf describes this end's sources, with the site's names for their branches in the fingerprints.
func (l *ledger) stateOf(all sources) agreement {
	a := agreementOf(all.parts())
	for k, one := range a.Prints {
		one.Branch = l.siteBranch(k, one.Branch)
		a.Prints[k] = one
	}
	return a
}

func agreementOf(parts []*part) agreement {
	a := agreement{Prints: prints{}, Trees: oplog.ByName[Agreed]{}}
	for _, p := range parts {
		if p.State != nil {
			a.Prints[p.key()], a.Trees[p.key()] = p.State.Print, Agreed{Head: p.State.Head, Tree: p.State.Tree, Staged: p.State.Staged}
		}
	}
	return a
}

func (l *ledger) agree(a agreement) error {
	l.Agreed, l.Incoming, l.Sent, l.Delivery = a, agreement{}, agreement{}, ""
	return l.save()
}

// take makes one part of another agreement this one's.
func (a *agreement) take(k key, other agreement) {
	if a.Prints == nil {
		a.Prints, a.Trees = prints{}, oplog.ByName[Agreed]{}
	}
	if _, has := other.Prints[k]; has {
		a.Prints[k], a.Trees[k] = other.Prints[k], other.Trees[k]
	} else {
		delete(a.Prints, k)
		delete(a.Trees, k)
	}
}

// settleIncoming counts as agreed each part that an unfinished pull did write. It may have been given another branch on the way.
func (l *ledger) settleIncoming(here sources) {
	now := l.stateOf(here)
	for _, k := range keysOf(l.Incoming.Prints, l.Agreed.Prints) {
		incoming := l.Incoming.Prints[k]
		if len(l.Incoming.Prints) == 0 || !now.Prints[k].sameFiles(incoming) || now.Prints[k].matches(l.Agreed.Prints[k]) {
			continue
		}
		l.nameBranch(k, now.Trees[k].Head.Branch, incoming.Branch)
		l.Agreed.take(k, l.stateOf(here))
	}
}

// settleSent counts as agreed a push whose answer was lost, or each part of it that the site is seen to have.
func (l *ledger) settleSent(delivered string, there prints) {
	for _, k := range keysOf(l.Sent.Prints, l.Agreed.Prints) {
		if l.Delivery != "" && (delivered == l.Delivery || there != nil && there[k].matches(l.Sent.Prints[k])) {
			l.Agreed.take(k, l.Sent)
		}
	}
	if delivered == l.Delivery {
		l.Sent, l.Delivery = agreement{}, ""
	}
}

func (l *ledger) recent() (trees []string) {
	for _, agreed := range l.Agreed.Trees {
		trees = append(trees, agreed.Tree, agreed.Staged)
	}
	return trees
}

func keysOf(all ...prints) (keys []key) {
	for _, some := range all {
		keys = slices.AppendSeq(keys, maps.Keys(some))
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// differing lists the parts that are in none of the other states.
func differing(now prints, others ...prints) []key {
	return slices.DeleteFunc(keysOf(append([]prints{now}, others...)...), func(k key) bool {
		return slices.ContainsFunc(others, func(other prints) bool { return now[k].matches(other[k]) })
	})
}
