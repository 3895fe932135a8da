package carry

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/oplog"
)

// The two ends, as messages name them.
const (
	atHome = "this machine"
	atSite = "the host"
)

func errBadSite(format string, args ...any) *api.Error {
	return api.Errorf(api.CodeHostFailed, "The host sent %s, so nothing of it was used. Check that its Spinney is this version, and look at the agent's files there.",
		plain(fmt.Sprintf(format, args...)))
}

// plain makes one short line of a site's text.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, api.Clip(text, 600))
}

// cutShort keeps the link's own account of why a stream ended, if it has one.
func cutShort(err error) error {
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return api.Errorf(api.CodeHostUnreachable, "The link ended before all of the agent's files had crossed it, so nothing was changed. Try again.")
	}
	return err
}

func errChanged(where string) error {
	return api.Errorf(api.CodeChangedMeanwhile, "The agent's files on %s have changed since they were last carried, so they were not overwritten. Try again.", where)
}

func errShares(agent api.Agent) error {
	return api.Errorf(api.CodeRefused, "%q works in its parent's files, so it has none of its own to carry. Move its parent.", agent.Title)
}

var (
	failedFilter = lexical.Lazy(`(?:clean|smudge) filter '([^']+)' failed`)
	fullDisk     = lexical.Lazy(`(?i)no space left|out of diskspace|quota exceeded|disk is full|file too large`)
)

// explain puts into plain words what commonly stops a checkout from being read or written on one machine.
func explain(err error, where string) error {
	if err == nil {
		return nil
	}
	cause := api.AsError(err)
	said := err.Error() + cause.Output
	code := codeFor(where)
	var described *api.Error
	switch filter := failedFilter().FindStringSubmatch(said); {
	case cause.Code != api.CodeInternal && cause.Code != api.CodeGitFailed && cause.Code != api.CodeRefused:
		return err
	case fullDisk().MatchString(said):
		described = api.Errorf(code, "The disk on %s is full, so the agent's files were not carried. Free some space there, and try again.", where)
	case filter != nil:
		described = errFilter(filter[1], where)
	case cause.Code == api.CodeGitFailed && oplog.CouldNotWrite(err):
		described = api.Errorf(code, "Git could not write on %s, so the agent's files were not carried. Check the free disk space and the permissions there, and try again.", where)
	default:
		return err
	}
	described.Output = api.Clip(said, api.MaxInlineBytes)
	return described
}

func codeFor(where string) api.Code {
	if where == atSite {
		return api.CodeHostFailed
	}
	return api.CodeRefused
}

func errFilter(filter, where string) *api.Error {
	return api.Errorf(codeFor(where),
		"The repository passes files through the git filter %q, which does not work on %s, so they were not carried. Install its program there, with any key that it needs, and try again.", filter, where)
}
