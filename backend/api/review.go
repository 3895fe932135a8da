package api

import "time"

// The limits on an agent's comments.
const (
	MaxCommentBytes = 64 << 10
	MaxComments     = 1000
)

// Review is what the user has noted on an agent's changes.
type Review struct {
	Comments []Comment    `json:"comments" doc:"All of them, sent or not, oldest first."`
	Viewed   []ViewedFile `json:"viewed" doc:"The files of the ranges that are still as they were when marked."`
}

// Comment is a remark on some lines of a file. It follows them as the file is edited or renamed.
type Comment struct {
	ID        string     `json:"id"`
	Root      string     `json:"root"`
	Path      string     `json:"path" doc:"As the changes list the file: for a renamed one its new name, on either side."`
	Side      DiffSide   `json:"side" enum:"old,new"`
	Line      int        `json:"line" doc:"The first of its lines, from 1, or 0 for the whole file."`
	EndLine   int        `json:"endLine" doc:"The last."`
	Placed    bool       `json:"placed" doc:"The ranges' diff has its file and lines, and line and endLine are their numbers there. Otherwise they are those it was written at: show it with its quote."`
	Outdated  bool       `json:"outdated" doc:"Its lines are gone from the agent's files, or were removed and are back. An earlier turn may still place it."`
	Text      string     `json:"text"`
	Quote     string     `json:"quote" doc:"Its lines when it was written. Long ones are cut short."`
	CreatedAt time.Time  `json:"createdAt"`
	SentAt    *time.Time `json:"sentAt,omitempty" doc:"Set once it has gone to the agent or into its queue. It can then be removed, but not edited."`
}

// AddComment asks for a new comment.
type AddComment struct {
	Root    string   `json:"root" doc:"It may be empty, if only one root has the path or the path is absolute."`
	Path    string   `json:"path" doc:"As the changes list the file."`
	Side    DiffSide `json:"side,omitempty" enum:"old,new" doc:"By default, new."`
	Line    int      `json:"line" minimum:"0" doc:"From 1, or 0 for the whole file."`
	EndLine int      `json:"endLine,omitempty" minimum:"0" doc:"By default, line."`
	Text    string   `json:"text"`
	Ranges  []Range  `json:"ranges,omitempty" doc:"Those of the changes that the lines were counted in. By default, all changes as they are now."`
}

// UpdateComment rewrites a comment that has not been sent.
type UpdateComment struct {
	Text string `json:"text"`
}

// SendComments asks to send comments to the agent, as one message.
type SendComments struct {
	Comments []string `json:"comments,omitempty" doc:"Their IDs. By default, all that have not been sent."`
	Text     string   `json:"text,omitempty" doc:"Goes before them."`
}

// SentComments reports a batch of comments.
type SentComments struct {
	AgentState
	Sent   int  `json:"sent" doc:"How many comments the message holds."`
	Queued bool `json:"queued" doc:"The message waits in the agent's queue."`
}

// ViewedFile is one version of a file's diff.
type ViewedFile struct {
	Root    string `json:"root"`
	Path    string `json:"path"`
	OldBlob string `json:"oldBlob,omitempty" doc:"As the changes list it."`
	NewBlob string `json:"newBlob,omitempty"`
	NewMode string `json:"newMode,omitempty"`
}

// MarkViewed sets or clears viewed marks.
type MarkViewed struct {
	Files  []ViewedFile `json:"files"`
	Viewed bool         `json:"viewed"`
}
