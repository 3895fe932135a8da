package autopilot

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// record is what autopilot has handled for an agent, and what it still owes. It moves with the agent, so it names no path.
type record struct {
	// StartedAt says which start the counts belong to.
	StartedAt time.Time `json:"startedAt"`
	Rounds    int       `json:"rounds"`
	Spent     api.Usage `json:"spent"`
	// Turn is the agent's last whose end has been taken in.
	Turn int `json:"turn"`
	// Opening is set until the pull requests are known to be open.
	Opening bool `json:"opening,omitempty"`
	// Commit is set while the agent's files may hold work to commit, with Message if there is one.
	Commit  bool   `json:"commit,omitempty"`
	Message string `json:"message,omitempty"`

	Round   *round              `json:"round,omitempty"`
	Replies []reply             `json:"replies,omitempty"`
	Pulls   map[string]progress `json:"pulls,omitempty"`
}

// round is one that the agent has been given, and whose outcome has not been taken in. Its events count as handled only then.
type round struct {
	Turn int `json:"turn"`
	// Items is the length that the conversation had before it, and Usage what the agent had spent.
	Items   int       `json:"items"`
	Usage   api.Usage `json:"usage"`
	Summary string    `json:"summary"`
	// Events holds those of each pull request.
	Events map[string][]string `json:"events"`
	// Replies are in the order of the prompt's comments.
	Replies []reply `json:"replies,omitempty"`
}

// reply is one that is owed.
type reply struct {
	// Key is in its text, by which a reply that was posted just before a crash is known.
	Key  string `json:"key"`
	Pull string `json:"pull"`
	// Thread is empty for a comment on the whole, which Comment then names.
	Thread  string `json:"thread,omitempty"`
	Comment string `json:"comment,omitempty"`
	// Head is the commit that the pull request was at when the round began.
	Head   string `json:"head"`
	Answer string `json:"answer,omitempty"`
}

// progress is how far one pull request has come.
type progress struct {
	Handled []string `json:"handled,omitempty"`
	// Head is its commit, since HeadAt. Checks names those seen on it, and Expected those of the last commit that had any.
	Head     string    `json:"head,omitempty"`
	HeadAt   time.Time `json:"headAt,omitzero"`
	Checks   []string  `json:"checks,omitempty"`
	Expected []string  `json:"expected,omitempty"`
	// Pushed is the agent's commit that was last pushed, and Shown the last that the forge had as its head.
	Pushed string `json:"pushed,omitempty"`
	Shown  string `json:"shown,omitempty"`
	// Brought names the last merge that was made for it, at BroughtAt.
	Brought   string    `json:"brought,omitempty"`
	BroughtAt time.Time `json:"broughtAt,omitzero"`
}

const checkEvents = "check "

func commentEvent(c api.ForgeComment) string { return "comment " + c.ID }

func checkEvent(pr api.PullRequest, c api.CICheck) string {
	return checkEvents + pr.HeadCommit + " " + c.ID
}

func keyOf(pr api.PullRequest) string {
	return fmt.Sprintf("%s/%s#%d", pr.Repository.Forge, pr.Repository.Name, pr.Number)
}

func (p progress) has(event string) bool { return slices.Contains(p.Handled, event) }

func (p *progress) forgetChecks() {
	p.Handled = slices.DeleteFunc(slices.Clone(p.Handled), func(event string) bool { return strings.HasPrefix(event, checkEvents) })
}

// observe notes what a reading says of the pull request's head and its checks.
func (p *progress) observe(r root, now time.Time) {
	if p.Head != r.pr.HeadCommit {
		if len(p.Checks) > 0 {
			p.Expected = p.Checks
		}
		p.Head, p.HeadAt, p.Checks = r.pr.HeadCommit, now, nil
		p.forgetChecks()
	}
	for _, check := range r.pr.CI {
		if !slices.Contains(p.Checks, check.Name) {
			p.Checks = append(p.Checks, check.Name)
		}
	}
	if r.head == r.pr.HeadCommit {
		p.Shown = r.head
	}
}

func (r *record) change(key string, change func(*progress)) {
	if r.Pulls == nil {
		r.Pulls = map[string]progress{}
	}
	p := r.Pulls[key]
	change(&p)
	r.Pulls[key] = p
}

// begin makes the record that of a new start. Comments that were answered stay so, and everything else gets another try.
func (r *record) begin(a api.Agent) {
	*r = record{StartedAt: a.Autopilot.StartedAt, Turn: a.Turns, Opening: true, Commit: true, Round: r.Round, Replies: r.Replies, Pulls: r.Pulls}
	if a.InTurn() {
		r.Turn--
	}
	if r.Round != nil && (a.InTurn() || a.Pause != nil || (a.Status == api.StatusDone && a.Turns == r.Round.Turn)) {
		r.Round.Usage = a.TreeUsage()
	} else {
		r.Round = nil
	}
	for key := range r.Pulls {
		r.change(key, func(p *progress) {
			p.forgetChecks()
			p.Pushed, p.Shown, p.Brought = "", "", ""
		})
	}
}

// spent includes the round under way.
func (r *record) spent(a api.Agent) api.Usage {
	if r.Round == nil {
		return r.Spent
	}
	now := a.TreeUsage()
	more := now.Minus(r.Round.Usage)
	if now.CostUSD == nil { // unknown, and not nothing
		more.CostUSD = nil
	}
	return r.Spent.Plus(more)
}

// readRecord also returns its text. One that cannot be read, as from another host, counts as empty.
func readRecord(ctx context.Context, tx *store.Tx, agentID string) (rec record, doc string, err error) {
	if doc, err = tx.AutopilotDoc(ctx, agentID); errors.Is(err, sql.ErrNoRows) {
		return record{}, "", nil
	}
	if err != nil || json.Unmarshal([]byte(doc), &rec) != nil {
		return record{}, "", err
	}
	return rec, doc, nil
}

func (r *record) text() string {
	doc, _ := json.Marshal(r) // it holds nothing that cannot be written
	return string(doc)
}

func putRecord(ctx context.Context, tx *store.Tx, agentID, doc string) error {
	return tx.PutAutopilot(ctx, db.PutAutopilotParams{AgentID: agentID, Doc: doc})
}
