package api

import "time"

// Status says what an agent is doing, or how its last turn ended.
type Status string

// The statuses of an agent.
const (
	StatusStarting    Status = "starting"
	StatusWaiting     Status = "waiting" // for a free slot, an operation on its checkout, its subagents, or the time to resume
	StatusWorking     Status = "working"
	StatusNeedsYou    Status = "needs_you"
	StatusDone        Status = "done"
	StatusFailed      Status = "failed"
	StatusStopped     Status = "stopped"
	StatusInterrupted Status = "interrupted"
)

// Busy reports whether the agent will move on without the user.
func (s Status) Busy() bool {
	return s == StatusStarting || s == StatusWaiting || s == StatusWorking
}

// InTurn reports whether a turn has been asked for and has not ended. A paused or overseeing agent is between turns.
func (a Agent) InTurn() bool {
	return a.Pause == nil && !a.Overseeing && (a.Status.Busy() || a.Status == StatusNeedsYou)
}

// Permissions says what an agent may do without asking.
type Permissions string

// The permission modes, from least to most.
const (
	PermissionsReadOnly Permissions = "read-only"
	PermissionsAsk      Permissions = "ask"
	PermissionsEdits    Permissions = "edits"
	PermissionsAuto     Permissions = "auto"
)

// CheckoutKind tells the user's own checkout from one that Spinney made.
type CheckoutKind string

// The kinds of checkout.
const (
	CheckoutMain     CheckoutKind = "main"
	CheckoutWorktree CheckoutKind = "worktree"
)

// Agent is one conversation and the checkouts it works in.
type Agent struct {
	ID           string        `json:"id"`
	Title        string        `json:"title"`
	Status       Status        `json:"status" enum:"starting,waiting,working,needs_you,done,failed,stopped,interrupted"`
	Harness      string        `json:"harness"`
	Terminal     bool          `json:"terminal,omitempty" doc:"Its harness is a command in a terminal, which has the agent's ID. Permissions and budgets are not enforced."`
	Program      string        `json:"program,omitempty" doc:"A terminal agent's command, once that has turned out to be interactive. Messages are typed into it."`
	Host         string        `json:"host" doc:"The host that owns and runs the agent."`
	Parent       *string       `json:"parent"`
	Checkouts    []Checkout    `json:"checkouts"`
	Epoch        int           `json:"epoch" doc:"Rises each time the agent changes host."`
	Workspace    string        `json:"workspace" doc:"The workspace's ID."`
	Model        string        `json:"model" doc:"Empty until the harness names its default."`
	Permissions  Permissions   `json:"permissions" enum:"read-only,ask,edits,auto"`
	Mode         string        `json:"mode,omitempty" doc:"One of its harness's modes. Absent for the ordinary one, agent."`
	Capabilities *Capabilities `json:"capabilities,omitempty" doc:"What its harness can do. Absent until that has started."`
	Sandbox      *Sandbox      `json:"sandbox,omitempty" doc:"What confines its harness. Absent until that has started."`
	Activity     string        `json:"activity" doc:"One line on what it is doing or waiting for. Empty between turns."`
	Asking       bool          `json:"asking,omitempty" doc:"What it needs is the answer to a question or a plan, and not an approval."`
	Error        *Error        `json:"error,omitempty" doc:"Why the last turn failed or was interrupted, or why setup holds this one."`
	Turns        int           `json:"turns" doc:"The number of the latest turn."`
	Queue        []Message     `json:"queue" doc:"Messages that wait, in the order in which they will go."`
	Usage        Usage         `json:"usage" doc:"Over all its turns and side questions."`
	Context      ContextUse    `json:"context"`
	Budget       Budget        `json:"budget"`
	Pause        *Pause        `json:"pause,omitempty" doc:"Set while it is held between turns with work still to do. Its error says why."`
	Stall        *Stall        `json:"stall,omitempty" doc:"Set while a turn seems to be getting nowhere."`
	Pinned       bool          `json:"pinned"`
	SnoozedUntil *time.Time    `json:"snoozedUntil,omitempty" doc:"It is kept out of sight, and raises no notification, until then."`
	Archived     bool          `json:"archived"`
	Unread       bool          `json:"unread" doc:"A turn ended since the user last looked."`
	Settled      bool          `json:"settled" doc:"Its work was committed, applied or set aside since the last turn."`
	Promotion    *Promotion    `json:"promotion,omitempty" doc:"Set while it is promoted."`
	Discarded    *Discarded    `json:"discarded,omitempty" doc:"Set while its worktrees are removed."`
	RewoundTurns []int         `json:"rewoundTurns,omitempty" doc:"Turns that a rewind took out of the conversation. Their items are kept."`
	CreatedAt    time.Time     `json:"createdAt"`
	StatusAt     time.Time     `json:"statusAt" doc:"When the current turn was asked for, or the last one ended."`

	Subagent      *Subagent       `json:"subagent,omitempty" doc:"Set if it has a parent."`
	SubagentUsage *Usage          `json:"subagentUsage,omitempty" doc:"What all the subagents under it have spent. Its budget covers that too."`
	Outstanding   []Outstanding   `json:"outstanding,omitempty" doc:"Work under it that keeps it from being done."`
	Overseeing    bool            `json:"overseeing,omitempty" doc:"It is between turns, and its status is that of the outstanding work."`
	Checks        []Check         `json:"checks,omitempty" doc:"The latest run of each of the project's checks on its files."`
	Clashes       []Clash         `json:"clashes,omitempty" doc:"The conflicts that are forecast."`
	Plan          *PlanSummary    `json:"plan,omitempty"`
	Candidate     *Candidate      `json:"candidate,omitempty" doc:"Set for a candidate in a best-of-N."`
	Landing       *LandingSummary `json:"landing,omitempty"`

	PullRequests      []PullRequestLink  `json:"pullRequests,omitempty" doc:"At most one for each root."`
	PullRequestPolicy *PullRequestPolicy `json:"pullRequestPolicy,omitempty"`
	Autopilot         *Autopilot         `json:"autopilot,omitempty" doc:"Set once it has been started."`
	Issue             string             `json:"issue,omitempty" doc:"The link to the issue that it started from."`
	Upstream          *Upstream          `json:"upstream,omitempty" doc:"Set if it started from a remote's branch that had no pull request."`

	Remote    *Remote `json:"remote,omitempty" doc:"Set while its host is not local."`
	Moving    *Moving `json:"moving,omitempty"`
	MoveError *Error  `json:"moveError,omitempty" doc:"Why its last move between hosts failed. It is still usable where it is."`

	LastStatus Status `json:"lastStatus,omitempty" enum:"done,failed,stopped,interrupted" doc:"Set while it is waiting only because a message is undelivered: the status that it had."`
	Delivered  int64  `json:"delivered,omitempty" doc:"The number of the last message, note or stop that reached it on another host."`

	SubagentHosts []string `json:"subagentHosts,omitempty" doc:"For a top agent, the hosts that it and its subagents may choose for a subagent."`
	Terms         *Terms   `json:"terms,omitempty" doc:"Set while it runs on another host, unless its parent does so there too."`
}

// Checkout is where an agent works on one root.
type Checkout struct {
	Root        string        `json:"root" doc:"The folder in the user's main checkout."`
	Path        string        `json:"path" doc:"The folder that the agent works in."`
	Copy        string        `json:"copy,omitempty" doc:"For an agent on another host, the worktree on this machine that is kept in step with path."`
	Branch      string        `json:"branch" doc:"Empty on a detached HEAD."`
	Kind        CheckoutKind  `json:"kind" enum:"main,worktree"`
	Base        string        `json:"base" doc:"The commit that the agent's changes are measured from."`
	BaseBranch  string        `json:"baseBranch" doc:"The branch it started from. Empty on a detached HEAD."`
	Changes     ChangeSummary `json:"changes"`
	NotIsolated bool          `json:"notIsolated,omitempty" doc:"The root is not in a repository, so the agent works in the user's own folder, with no diff, checkpoint or undo. Its kind is main."`
	Start       string        `json:"start,omitempty" doc:"The commit that a worktree's branch started at, when base is a snapshot that adds the user's uncommitted changes to it."`
	Port        int           `json:"port,omitempty" doc:"The first of a worktree's own ten ports, given to setup and the harness as SPINNEY_PORT."`
	Setup       SetupDue      `json:"setup,omitempty" enum:"all,files" doc:"What of a worktree's setup is still to do: all of it, or only copying files. Absent once it is over."`
}

// ChangeSummary sizes up a checkout's changes since its base.
type ChangeSummary struct {
	Files   int    `json:"files"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Tree    string `json:"tree" doc:"The git tree of the files when last looked at. Diffs are stale once it or head changes."`
	Head    string `json:"head" doc:"The commit that was checked out then."`
	Error   *Error `json:"error,omitempty" doc:"Set when the checkout could not be read."`
}

// Turn is a prompt and all that follows it.
type Turn struct {
	Number      int          `json:"number"`
	Status      Status       `json:"status" enum:"working,done,failed,stopped,interrupted"`
	StartedAt   time.Time    `json:"startedAt"`
	EndedAt     *time.Time   `json:"endedAt,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints" doc:"Empty until the turn has begun to run."`
	Unprompted  bool         `json:"unprompted,omitempty" doc:"It only set the checkouts up. No harness was given its prompt."`
}

// Checkpoint names the snapshot commits around a turn in one root. One that could not be taken is empty.
type Checkpoint struct {
	Root   string `json:"root"`
	Path   string `json:"path,omitempty" doc:"The folder that the agent worked in then."`
	Base   string `json:"base,omitempty" doc:"The checkout's base then."`
	Before string `json:"before"`
	After  string `json:"after"`
}

// TurnList holds an agent's turns, oldest first.
type TurnList struct {
	Turns []Turn `json:"turns"`
}

// AgentState is an agent with the point in the event log at which it was read.
type AgentState struct {
	Agent  Agent `json:"agent"`
	Cursor int64 `json:"cursor"`
}

// AgentList is one page of agents, newest first.
type AgentList struct {
	Agents []Agent `json:"agents"`
	Next   string  `json:"next,omitempty" doc:"Pass as before to get the next page."`
	Cursor int64   `json:"cursor" doc:"Resume the event stream after this."`
}

// StartAgent asks for a new agent and its first turn.
type StartAgent struct {
	Workspace    string       `json:"workspace" doc:"The ID of a trusted workspace."`
	Prompt       string       `json:"prompt"`
	Title        string       `json:"title,omitempty" doc:"By default, the start of the prompt."`
	Harness      string       `json:"harness,omitempty" doc:"By default, the defaultHarness setting."`
	Model        string       `json:"model,omitempty"`
	Host         string       `json:"host,omitempty" doc:"local, cloud or a host's name. By default, where the workspace is."`
	Permissions  Permissions  `json:"permissions,omitempty" enum:"read-only,ask,edits,auto" doc:"By default, edits."`
	Mode         string       `json:"mode,omitempty" doc:"One of the harness's modes. By default, agent."`
	Budget       *Budget      `json:"budget,omitempty" doc:"By default, the agentBudget setting."`
	Attachments  []Upload     `json:"attachments,omitempty"`
	Checkout     CheckoutKind `json:"checkout,omitempty" enum:"main,worktree" doc:"By default, a new worktree."`
	WorktreeName string       `json:"worktreeName,omitempty" doc:"Names the folder and the branch. By default it comes from the title."`
	WorktreeBase string       `json:"worktreeBase,omitempty" doc:"The branch or commit to start from. By default, HEAD."`
	WithChanges  bool         `json:"withChanges,omitempty" doc:"Copy the main checkout's uncommitted changes into the worktree."`
	SkipSetup    bool         `json:"skipSetup,omitempty" doc:"Run none of the repository's setup commands."`
	TrustSetup   bool         `json:"trustSetup,omitempty" doc:"Approve the setup commands, hooks and MCP servers that its checkouts turn out to have."`

	SubagentHosts []string `json:"subagentHosts,omitempty" doc:"The hosts that it may choose for its subagents and steps. By default, only its own."`

	From              *Origin            `json:"from,omitempty" doc:"It works on a pull request's or a remote's branch, or is given an issue. The prompt may then be empty."`
	PullRequestPolicy *PullRequestPolicy `json:"pullRequestPolicy,omitempty"`
}

// UpdateAgent changes the fields that are set.
type UpdateAgent struct {
	Title        *string      `json:"title,omitempty"`
	Model        *string      `json:"model,omitempty" doc:"Takes effect at the next turn."`
	Permissions  *Permissions `json:"permissions,omitempty" enum:"read-only,ask,edits,auto"`
	Harness      *string      `json:"harness,omitempty" doc:"Only between turns. The new harness is given Spinney's record of the conversation, and starts with its own default model unless one is set too."`
	Mode         *string      `json:"mode,omitempty" doc:"Takes effect at the next turn."`
	Budget       *Budget      `json:"budget,omitempty" doc:"Replaces the whole budget, at once."`
	Pinned       *bool        `json:"pinned,omitempty"`
	SnoozedUntil *time.Time   `json:"snoozedUntil,omitempty" doc:"A time that has passed wakes it."`
	Archived     *bool        `json:"archived,omitempty" doc:"Archiving stops the agent and keeps its worktrees."`
	Unread       *bool        `json:"unread,omitempty"`
	Settled      *bool        `json:"settled,omitempty"`
}
