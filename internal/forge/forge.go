// Package forge is what Spinney needs of a server of pull requests, in no vendor's terms. The vendors' APIs are
// below it, and only daemon imports those.
//
// Every list is read through all its pages. Every failure is an api.Error that names its cause and its fix.
// A token goes only to the forge that it is for.
package forge

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/spinney-app/spinney/backend/api"
)

// Forge is one server, as one user. A repository is named OWNER/NAME.
type Forge interface {
	// User returns the name of the token's owner.
	User(ctx context.Context) (string, error)
	Repository(ctx context.Context, repo string) (Repository, error)
	// Fork returns the user's fork, which it makes if there is none, once that can be pushed to.
	Fork(ctx context.Context, repo string) (Repository, error)
	CanWrite(ctx context.Context, repo, user string) (bool, error)

	// List returns up to limit open pull requests or issues, most recently changed first.
	List(ctx context.Context, repo string, kind api.OriginKind, limit int) ([]Topic, error)
	// Issue returns one with its comments.
	Issue(ctx context.Context, repo string, number int) (Topic, error)

	// Find returns the number of the open pull request from a branch, or else of its latest, or else 0.
	Find(ctx context.Context, repo string, head Branch) (int, error)
	Read(ctx context.Context, pull Pull) (api.PullRequest, error)
	// Log returns the last MaxLogBytes of what a check printed.
	Log(ctx context.Context, pull Pull, checkID string) (string, error)

	// Open returns the number of a new pull request, or of the one that is already open from that branch.
	Open(ctx context.Context, repo string, proposal Proposal) (int, error)
	SetBody(ctx context.Context, pull Pull, body string) error
	MarkReady(ctx context.Context, pull Pull) error
	// Reply adds to a thread, or to the whole if threadID is empty.
	Reply(ctx context.Context, pull Pull, threadID, body string) error
	// Merge fails with api.CodeChangedMeanwhile unless the branch is at headCommit.
	Merge(ctx context.Context, pull Pull, method api.LandMethod, headCommit string) error
	// Attach uploads a file and returns its link. It fails with errors.ErrUnsupported where the API takes none.
	Attach(ctx context.Context, pull Pull, name string, content io.Reader) (string, error)
}

// MaxLogBytes bounds a check's log.
const MaxLogBytes = 1 << 20

// Endpoint is what a vendor's package makes a Forge from.
type Endpoint struct {
	// URL is where the forge's web pages start, with no slash at the end.
	URL string
	// Token may be empty, which is enough to read what is public.
	Token string
	// HTTP asks conditionally, waits out rate limits and explains a forge that cannot be reached. It adds no token.
	HTTP *http.Client
}

// Repository is one as the token's user sees it.
type Repository struct {
	Name          string
	DefaultBranch string
	HTTPURL       string
	SSHURL        string
	// Parent is what it was forked from, if anything.
	Parent    string
	CanPush   bool
	CanAttach bool
	// TokenFault says why the token can change nothing here, whatever its user may do, where the forge tells that in advance.
	TokenFault error
	// MergeMethods has its default first.
	MergeMethods []api.LandMethod
}

// Pull names a pull request.
type Pull struct {
	Repo   string
	Number int
}

// Branch names a branch of a repository, which may be a fork.
type Branch struct{ Repo, Name string }

// Proposal is a pull request to open.
type Proposal struct {
	Head              Branch
	Base, Title, Body string
	Draft             bool
}

// Topic is an issue, or a pull request in a list.
type Topic struct {
	Number                   int
	Title, Body, Author, URL string
	Draft                    bool
	UpdatedAt                time.Time
	Comments                 []api.ForgeComment
}
