package carry

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/oplog"
	"github.com/spinney-app/spinney/internal/worktree"
)

// Route is where a site answers. The step of an exchange follows it.
const Route = "/link/carry/"

// Either way, the source makes an offer, the target says what it wants of that, and the source sends it as cargo.
const (
	stepOffer    = "offer"    // delivery → wishes
	stepDeliver  = "deliver"  // delivery and cargo → receipt
	stepDescribe = "describe" // query → description
	stepFetch    = "fetch"    // order → cargo
	stepConfirm  = "confirm"  // confirmation → nothing
	stepPreview  = "preview"  // query → []previewed
	stepTidy     = "tidy"     // tidying → whether they were kept
)

// key names a part: a checkout's index, and after a slash the path of a submodule in it.
type key = name

func keyOf(checkout int, module name) key { return key(strconv.Itoa(checkout)) + "/" + module }

// part is one repository of an offer. A submodule comes after the part that holds it.
type part struct {
	Checkout int `json:"checkout"`
	// Module is a submodule's path from the checkout's top, Parent that of the one around it, and Name its name there.
	Module name `json:"module,omitempty"`
	Parent name `json:"parent,omitempty"`
	Name   name `json:"name,omitempty"`
	// State is nil for a submodule that is not checked out, whose commit is then the first of Tips.
	State *state   `json:"state,omitempty"`
	Tips  []string `json:"tips,omitempty"`
	// Refs are the agents' own. Blobs are those that a receiver may lack although it has the commits.
	Refs    map[string]string `json:"refs,omitempty"`
	Blobs   []string          `json:"blobs,omitempty"`
	Large   []attached        `json:"large,omitempty"`
	Listed  []attached        `json:"listed,omitempty"` // ignored files
	Shallow []string          `json:"shallow,omitempty"`
	SHA256  bool              `json:"sha256,omitempty"`
	// Known comes only from a site. It lists commits that need not be sent if home has them.
	Known []string `json:"known,omitempty"`
	// Strays come only from a pod that the agent is leaving. They are the commits of its other branches.
	Strays oplog.ByName[string] `json:"strays,omitempty"`

	// The rest goes only outwards.
	Partial  bool              `json:"partial,omitempty"`
	Settings *settings         `json:"settings,omitempty"`
	Shared   map[string]string `json:"shared,omitempty"` // the base branch and tags
	// Furniture is the files of the user's main checkout that an agent reads there.
	Furniture []attached `json:"furniture,omitempty"`
}

func (p *part) key() key { return keyOf(p.Checkout, p.Module) }

// print is zero for a part that is not checked out.
func (p *part) print() fingerprint {
	if p == nil || p.State == nil {
		return fingerprint{}
	}
	return p.State.Print
}

// commits returns all of those that it names.
func (p *part) commits() []string {
	commits := slices.AppendSeq(slices.Clone(p.Tips), maps.Values(p.Refs))
	commits = slices.AppendSeq(commits, maps.Values(p.Strays))
	if p.State != nil {
		commits = append(commits, p.State.Head.Commit)
	}
	return commits
}

// attached is a file that travels beside git's objects.
type attached struct {
	pointer
	Path name        `json:"path,omitempty"`
	Mode fs.FileMode `json:"mode,omitempty"`
	Link bool        `json:"link,omitempty"` // its bytes are the target
}

// wish is what a target wants of one part.
type wish struct {
	// Pack is false if it has all of git's objects already.
	Pack    bool     `json:"pack"`
	Haves   []string `json:"haves,omitempty"`
	Shallow []string `json:"shallow,omitempty"`
	Blobs   []string `json:"blobs,omitempty"`
	// These are indexes into the part's lists.
	Large     []int `json:"large,omitempty"`
	Listed    []int `json:"listed,omitempty"`
	Furniture []int `json:"furniture,omitempty"`
}

func (w wish) empty() bool {
	return !w.Pack && len(w.Blobs)+len(w.Large)+len(w.Listed)+len(w.Furniture) == 0
}

// delivery is home's offer.
type delivery struct {
	ID     string   `json:"id"`
	Agent  string   `json:"agent"`
	With   []string `json:"with,omitempty"`
	Moving bool     `json:"moving,omitempty"`
	// Repositories names the site's folder for these roots, and Workspace and Name those for the worktrees.
	Repositories string           `json:"repositories"`
	Workspace    string           `json:"workspace,omitempty"`
	Name         string           `json:"name"`
	Places       []worktree.Place `json:"places"`
	Parts        []*part          `json:"parts"`
	// Recent are trees that were carried lately, which the site may well have.
	Recent []string `json:"recent,omitempty"`

	// The rest is set when it comes with its cargo. A part that is in none of the Expected states is not overwritten without Force.
	Wishes   []wish   `json:"wishes,omitempty"`
	Expected []prints `json:"expected,omitempty"`
	Force    bool     `json:"force,omitempty"`
}

type wishes struct {
	Wishes    []wish `json:"wishes"`
	Delivered string `json:"delivered"` // the ID of the last delivery that was completed
}

// placed is one checkout at a site.
type placed struct {
	Root   string `json:"root"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
}

type receipt struct {
	Checkouts []placed `json:"checkouts"`
	Prints    prints   `json:"prints"`
	Changed   bool     `json:"changed"`
	Warnings  []string `json:"warnings"`
}

// query says what home wants to know of a site's checkouts.
type query struct {
	Agent   string     `json:"agent"`
	With    []string   `json:"with,omitempty"`
	Moving  bool       `json:"moving,omitempty"`
	Strays  bool       `json:"strays,omitempty"`
	Include []included `json:"include,omitempty"`
	// Bases has each checkout's Start and Base. Settings is by checkout too.
	Bases    [][]string        `json:"bases"`
	Settings map[int]*settings `json:"settings,omitempty"`
}

type description struct {
	Checkouts []placed `json:"checkouts"`
	Parts     []*part  `json:"parts"`
	Delivered string   `json:"delivered"`
}

type order struct {
	Agent  string  `json:"agent"`
	Parts  []*part `json:"parts"`
	Wishes []wish  `json:"wishes"`
}

// confirmation says what home has written and read back, for a move.
type confirmation struct {
	Agent  string `json:"agent"`
	Prints prints `json:"prints"`
	Listed []key  `json:"listed,omitempty"`
}

type tidying struct {
	Agent string `json:"agent"`
	Force bool   `json:"force"`
}

// writeMessage writes JSON after its length, so that cargo can follow.
func writeMessage(w io.Writer, message any) error {
	encoded, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(encoded) > maxMessageBytes {
		return errLongMessage()
	}
	_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...))
	return err
}

func readMessage(r io.Reader, into any) error {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return cutShort(err)
	}
	if size > maxMessageBytes {
		return errLongMessage()
	}
	encoded, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if err != nil || len(encoded) < int(size) {
		return cutShort(err)
	}
	if err := json.Unmarshal(encoded, into); err != nil {
		return errBadSite("a message that cannot be read")
	}
	return nil
}

func errLongMessage() error {
	return api.Errorf(api.CodeTooLarge, "The list of the agent's files takes more than %d MiB, so they were not carried. Remove or ignore some, and try again.", maxMessageBytes>>20)
}

// open sends a message and then any cargo, and returns the answer to be read.
func open(ctx context.Context, peer Peer, step string, message any, cargo func(io.Writer) error) (answer io.Reader, finish func(error) error) {
	ctx, cancel := context.WithCancel(ctx)
	from, to := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		out := &watchedWriter{Writer: to}
		err := writeMessage(out, message)
		if err == nil && cargo != nil {
			err = cargo(out)
		}
		own := err
		if out.failed || ctx.Err() != nil { // the other end, or the link, knows why
			own = nil
		}
		sent <- own
		_ = to.CloseWithError(err)
	}()
	body, failure := peer.Stream(ctx, http.MethodPost, Route+step, from)
	finish = func(err error) error {
		cancel()
		_ = from.Close()
		if failure == nil {
			_ = body.Close()
		}
		if own := <-sent; own != nil {
			return own
		}
		return err
	}
	if failure != nil {
		return failedReader{failure}, finish
	}
	return body, finish
}

func call[T any](ctx context.Context, peer Peer, step string, message any, cargo func(io.Writer) error) (answer T, err error) {
	body, finish := open(ctx, peer, step, message, cargo)
	err = finish(readMessage(body, &answer))
	return answer, err
}

type watchedWriter struct {
	io.Writer
	failed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	w.failed = w.failed || err != nil
	return n, err
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }
