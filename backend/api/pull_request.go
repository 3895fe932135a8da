package api

import "time"

// PullRequestState says whether a pull request is still open.
type PullRequestState string

// The states of a pull request.
const (
	PullRequestOpen   PullRequestState = "open"
	PullRequestMerged PullRequestState = "merged"
	PullRequestClosed PullRequestState = "closed"
)

// Mergeability is what a forge says of merging a pull request.
type Mergeability string

// What a forge can say of merging.
const (
	MergeUnknown  Mergeability = "unknown" // it is still working that out
	MergeClean    Mergeability = "clean"
	MergeConflict Mergeability = "conflict"
	MergeBehind   Mergeability = "behind"  // the base must be merged in first
	MergeBlocked  Mergeability = "blocked" // by a rule of the base branch
)

// CIState is how a CI check stands, or all of a commit's together.
type CIState string

// The states of CI.
const (
	CIPending CIState = "pending"
	CIPassed  CIState = "passed"
	CIFailed  CIState = "failed"
	CISkipped CIState = "skipped"
)

// PullRequest is one as its forge has it. All its text was written by others.
type PullRequest struct {
	Repository     Repository       `json:"repository"`
	Number         int              `json:"number"`
	URL            string           `json:"url"`
	Title          string           `json:"title"`
	Body           string           `json:"body" doc:"Markdown."`
	Author         string           `json:"author"`
	State          PullRequestState `json:"state" enum:"open,merged,closed"`
	Draft          bool             `json:"draft"`
	Base           string           `json:"base" doc:"The branch that it merges into."`
	BaseCommit     string           `json:"baseCommit"`
	Head           string           `json:"head" doc:"The branch that it merges."`
	HeadCommit     string           `json:"headCommit"`
	HeadRepository string           `json:"headRepository" doc:"OWNER/NAME. Empty if that has been deleted."`
	HeadDeleted    bool             `json:"headDeleted,omitempty"`
	MergeCommit    string           `json:"mergeCommit,omitempty"`
	Mergeable      Mergeability     `json:"mergeable" enum:"unknown,clean,conflict,behind,blocked"`
	Blocked        string           `json:"blocked,omitempty" doc:"The rule that blocks it, where the forge says."`
	CI             []CICheck        `json:"ci" doc:"The latest run of each, on its head commit."`
	Reviews        []ForgeReview    `json:"reviews" doc:"Oldest first."`
	Threads        []Thread         `json:"threads" doc:"Comments on lines."`
	Comments       []ForgeComment   `json:"comments" doc:"Comments on the whole, oldest first."`
	UpdatedAt      time.Time        `json:"updatedAt"`
}

// CICheck is one run of a check by a forge's CI. Spinney's own are Checks.
type CICheck struct {
	ID      string  `json:"id" doc:"Another run has another."`
	Name    string  `json:"name"`
	State   CIState `json:"state" enum:"pending,passed,failed,skipped"`
	Summary string  `json:"summary,omitempty"`
	URL     string  `json:"url,omitempty"`
	HasLog  bool    `json:"hasLog,omitempty"`
}

// ReviewVerdict is what a review says.
type ReviewVerdict string

// The verdicts of a review.
const (
	ReviewApproved         ReviewVerdict = "approved"
	ReviewChangesRequested ReviewVerdict = "changes_requested"
	ReviewCommented        ReviewVerdict = "commented"
	ReviewDismissed        ReviewVerdict = "dismissed"
)

// ForgeComment is one comment on a forge.
type ForgeComment struct {
	ID        string    `json:"id" doc:"Unique among a pull request's comments and reviews."`
	Author    string    `json:"author"`
	Body      string    `json:"body" doc:"Markdown."`
	URL       string    `json:"url,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

// ForgeReview is one that has been submitted.
type ForgeReview struct {
	ForgeComment
	Verdict ReviewVerdict `json:"verdict" enum:"approved,changes_requested,commented,dismissed"`
}

// Thread is the comments on one line of a pull request.
type Thread struct {
	ID       string         `json:"id"`
	Path     string         `json:"path" doc:"From the top of the repository."`
	Side     string         `json:"side" enum:"old,new"`
	Line     int            `json:"line" doc:"In the file as it was in commit. 0 is the whole file."`
	Commit   string         `json:"commit"`
	Hunk     string         `json:"hunk,omitempty" doc:"The part of the diff that ends at the line."`
	Resolved bool           `json:"resolved,omitempty"`
	Outdated bool           `json:"outdated,omitempty" doc:"The line has changed since."`
	Comments []ForgeComment `json:"comments" doc:"Oldest first."`
	Place    *ThreadPlace   `json:"place,omitempty" doc:"Where the line is in the agent's present changes, if it is there."`
}

// ThreadPlace is a line of an agent's changes.
type ThreadPlace struct {
	Path string `json:"path" doc:"As the list of changes has it."`
	Line int    `json:"line"`
}

// PullRequestLink is what an agent keeps of the pull request for one of its roots, as it was when last read.
type PullRequestLink struct {
	Root           string           `json:"root"`
	Repository     Repository       `json:"repository"`
	Number         int              `json:"number"`
	URL            string           `json:"url"`
	Base           string           `json:"base"`
	Head           string           `json:"head"`
	HeadRepository string           `json:"headRepository"`
	State          PullRequestState `json:"state" enum:"open,merged,closed"`
	Draft          bool             `json:"draft,omitempty"`
	CI             CIState          `json:"ci,omitempty" enum:"pending,passed,failed" doc:"Absent if no check has run."`
	Mergeable      Mergeability     `json:"mergeable" enum:"unknown,clean,conflict,behind,blocked"`
	OpenThreads    int              `json:"openThreads,omitempty"`
}

// PullRequestPolicy says when an agent's pull requests are opened without a click.
type PullRequestPolicy struct {
	WhenFinished bool `json:"whenFinished,omitempty" doc:"Commit, push and open them each time that it finishes with changes."`
	Tool         bool `json:"tool,omitempty" doc:"Give it a tool that does so."`
	Draft        bool `json:"draft,omitempty" doc:"Open them as drafts."`
}
