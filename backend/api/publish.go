package api

import "time"

// NextStep is what comes next on the way from an agent's changes to a merged pull request.
type NextStep string

// The steps on that way.
const (
	NextNothing         NextStep = "nothing" // no changes, or no remote
	NextSignIn          NextStep = "sign_in"
	NextOpen            NextStep = "open"
	NextPush            NextStep = "push"
	NextPull            NextStep = "pull" // the remote's branch has commits that the agent lacks
	NextResolveConflict NextStep = "resolve_conflict"
	NextUpdate          NextStep = "update"
	NextFixCI           NextStep = "fix_ci"
	NextAddressComments NextStep = "address_comments"
	NextMarkReady       NextStep = "mark_ready"
	NextWait            NextStep = "wait" // for the agent, CI, a review or the forge
	NextMerge           NextStep = "merge"
	NextDone            NextStep = "done"
)

// Publication is how one root of an agent stands with its remote and its pull request.
type Publication struct {
	Root         string       `json:"root"`
	Branch       string       `json:"branch"`
	Base         string       `json:"base" doc:"The branch that its pull request merges into, or would."`
	Remote       string       `json:"remote,omitempty" doc:"The address that it is pushed to, without credentials. Absent if it has no remote."`
	Repository   *Repository  `json:"repository,omitempty" doc:"Absent on a forge that Spinney does not know."`
	ForgeKind    ForgeKind    `json:"forgeKind,omitempty" enum:"github,gitea"`
	NeedsFork    bool         `json:"needsFork,omitempty" doc:"The user may not push to the repository."`
	CanAttach    bool         `json:"canAttach,omitempty" doc:"The forge takes uploads."`
	MergeMethods []LandMethod `json:"mergeMethods,omitempty" enum:"merge,squash,rebase" doc:"Those that the repository allows, its default first."`
	Uncommitted  int          `json:"uncommitted" doc:"Files with changes that are in no commit."`
	Unpushed     int          `json:"unpushed" doc:"Commits that the remote lacks."`
	Unpulled     int          `json:"unpulled" doc:"Commits of the remote's branch that the agent lacks."`
	Link         string       `json:"link,omitempty" doc:"What git printed at the last push, if that held a link."`
	PullRequest  *PullRequest `json:"pullRequest,omitempty"`
	ReadAt       *time.Time   `json:"readAt,omitempty" doc:"When the forge last answered."`
	Next         NextStep     `json:"next" enum:"nothing,sign_in,open,push,pull,resolve_conflict,update,fix_ci,address_comments,mark_ready,wait,merge,done"`
	Why          string       `json:"why" doc:"One line on why that is next."`
	Error        *Error       `json:"error,omitempty" doc:"Why the forge could not be read now. The rest is as it was last read."`
}

// Publications has one for each of an agent's repositories.
type Publications struct {
	Roots    []Publication `json:"roots"`
	Warnings []string      `json:"warnings,omitempty"`
}

// Push sends an agent's branches to their remotes. It never forces.
type Push struct {
	Root          string `json:"root,omitempty" doc:"By default, each that has changes."`
	Message       string `json:"message,omitempty" doc:"Uncommitted work is committed first, with this message. By default, the agent's title."`
	OnlyCommitted bool   `json:"onlyCommitted,omitempty" doc:"Leave uncommitted work out."`
	SkipHooks     bool   `json:"skipHooks,omitempty" doc:"Run none of the repository's commit and push hooks."`
	Fork          bool   `json:"fork,omitempty" doc:"Push to the user's fork, which is made if there is none."`
}

// Proposal is the text of a pull request for one root.
type Proposal struct {
	Root  string `json:"root,omitempty"`
	Title string `json:"title"`
	Body  string `json:"body"`
	Base  string `json:"base,omitempty"`
}

// DraftProposals asks for the text of an agent's pull requests.
type DraftProposals struct {
	Root     string `json:"root,omitempty" doc:"By default, each that has changes."`
	AskAgent bool   `json:"askAgent,omitempty" doc:"Have a copy of the agent write it, as a side question. Otherwise it comes from the commits, the last reply and the checks."`
}

// Proposals has one for each root that has changes.
type Proposals struct {
	Proposals []Proposal `json:"proposals"`
}

// OpenPullRequests pushes, and opens one for each root that has changes and has none open.
type OpenPullRequests struct {
	Push
	Draft     bool       `json:"draft,omitempty"`
	Proposals []Proposal `json:"proposals,omitempty" doc:"One with no root is for every root. What is left empty is drafted."`
}

// RootRef names one of an agent's roots.
type RootRef struct {
	Root string `json:"root,omitempty" doc:"It may be left out if only one can be meant."`
}

// BringCommits merges a branch of the remote into the agent's, as an update.
type BringCommits struct {
	RootRef
	From string `json:"from" enum:"base,head" doc:"The pull request's base, or the remote's own copy of the agent's branch."`
}

// Reply is a comment on a pull request.
type Reply struct {
	RootRef
	Thread string `json:"thread,omitempty" doc:"The thread's ID. Without one, it is a comment on the whole."`
	Body   string `json:"body"`
}

// MergePullRequest has the forge merge one.
type MergePullRequest struct {
	RootRef
	Method LandMethod `json:"method,omitempty" enum:"merge,squash,rebase" doc:"By default, the repository's."`
	Head   string     `json:"head,omitempty" doc:"The commit that the user saw. It is refused if the branch has moved on."`

	LeaveUnpushed bool `json:"leaveUnpushed,omitempty" doc:"Merge even if the agent is working, or has work that is not pushed. That stays on its branch."`
}
