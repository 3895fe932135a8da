package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// explain turns a request's failure into an api.Error. What it was to do reads like "read owner/app".
func (c *client) explain(err error, what string, args ...any) error {
	if known, is := errors.AsType[*api.Error](err); is {
		return known
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return api.Errorf(api.CodeForgeUnreachable, "%s did not answer in time. Check the network, then try again.", c.host)
	}
	refusal, is := errors.AsType[*gh.ErrorResponse](err)
	if twoFactor, other := errors.AsType[*gh.TwoFactorAuthError](err); other {
		refusal, is = (*gh.ErrorResponse)(twoFactor), true
	}
	if !is {
		return c.notGitHub()
	}
	what = fmt.Sprintf(what, args...)
	said := c.said(err)
	switch code := refusal.Response.StatusCode; {
	case code == http.StatusUnauthorized, code == http.StatusForbidden, code == http.StatusNotFound:
		return c.explainDenial(refusal.Response, what, said)
	case code == http.StatusGone:
		return api.Errorf(api.CodeNotFound, "Spinney cannot %s: it is gone from %s, which says: %s", what, c.host, said)
	case code > http.StatusNotImplemented:
		return api.Errorf(api.CodeForgeUnreachable, "%s is not working just now (status %d), so Spinney cannot %s. Try again in a while.", c.host, code, what)
	case code >= http.StatusInternalServerError:
		return api.Errorf(api.CodeForgeFailed, "%s failed to %s, with status %d. The fault is on its side: try again in a while.", c.host, what, code)
	case code == http.StatusUnprocessableEntity:
		return api.Errorf(api.CodeInvalid, "%s refused to %s: %s Change that and try again.", c.host, what, said)
	}
	return api.Errorf(api.CodeForgeFailed, "%s refused to %s: %s", c.host, what, said)
}

// explainDenial tells apart the causes that GitHub gives the same statuses. It says 404 of whatever a token may not see.
func (c *client) explainDenial(resp *http.Response, what, said string) error {
	missing := resp.StatusCode == http.StatusNotFound
	_, ssoLink, _ := strings.Cut(resp.Header.Get("X-Github-Sso"), "required; url=")
	switch needed := resp.Header.Get("X-Accepted-Github-Permissions"); {
	case c.endpoint.Token == "" && missing:
		return c.tokenError(api.CodeForgeLogin, "Spinney cannot %s: %s has no such thing, or it is private. Check the name, or give a token in Settings > Forges.", what, c.host)
	case c.endpoint.Token == "":
		return forge.NoToken(c.endpoint.URL)
	case resp.StatusCode == http.StatusUnauthorized:
		return c.tokenError(api.CodeForgeLogin, "%s does not accept the token: it has expired or been revoked. Give a new one in Settings > Forges, or with `spinney forge add %s`.",
			c.host, c.endpoint.URL)
	case ssoLink != "":
		return c.tokenError(api.CodeForgeScope, "Spinney cannot %s until the token is authorised for the organisation's single sign-on. Do that at %s", what,
			cmp.Or(forge.WebLink(ssoLink), c.endpoint.URL+"/settings/tokens"))
	case c.lacksScope(resp.Header, !missing):
		return c.needsScope(what)
	case !missing && needed != "":
		return c.tokenError(api.CodeForgeScope, "The token may not %s. Give it the permission %s for this repository at %s/settings/personal-access-tokens, or use a classic one with the scope repo.",
			what, forge.Quote(needed), c.endpoint.URL)
	case missing:
		return api.Errorf(api.CodeNotFound, "Spinney cannot %s: %s has no such thing, or the token may not see it. Check the name, and the token's access.", what, c.host)
	}
	return c.forbidden(what, said)
}

// lacksScope judges a classic token by the scopes that each reply lists. An app's token may list none, and yet do all.
func (c *client) lacksScope(header http.Header, public bool) bool {
	scopes := strings.Fields(strings.ReplaceAll(header.Get("X-Oauth-Scopes"), ",", " "))
	classic := len(scopes) > 0 || header["X-Oauth-Scopes"] != nil && strings.HasPrefix(c.endpoint.Token, "ghp_")
	return classic && !slices.Contains(scopes, "repo") && (!public || !slices.Contains(scopes, "public_repo"))
}

// tokenError is one that another token would mend.
func (c *client) tokenError(code api.Code, format string, args ...any) error {
	failure := api.Errorf(code, format, args...)
	failure.Forge = c.endpoint.URL
	return failure
}

func (c *client) needsScope(what string) error {
	return c.tokenError(api.CodeForgeScope, "Spinney cannot %s, and the token lacks the scope repo. Add that at %s/settings/tokens, or with `gh auth refresh --hostname %s --scopes repo`.",
		what, c.endpoint.URL, c.host)
}

func (c *client) forbidden(what, said string) error {
	return c.tokenError(api.CodeForgeScope, "%s does not let you %s: %s Ask the repository's owner for access, or use another token.", c.host, what, said)
}

func (c *client) notGitHub() error {
	return api.Errorf(api.CodeForgeFailed, "The reply from %s is not one of GitHub's API. Check the forge's address and kind, and that the network does not want you to sign in first.", c.host)
}

// said returns GitHub's own words for a refusal, as a sentence.
func (c *client) said(err error) string {
	refusal, is := errors.AsType[*gh.ErrorResponse](err)
	if !is {
		return ""
	}
	var details []string
	for _, detail := range refusal.Errors {
		details = append(details, cmp.Or(detail.Message, detail.Field+": "+detail.Code))
	}
	return c.sentence(cmp.Or(strings.Join(details, "; "), refusal.Message, refusal.Response.Status))
}

// sentence leaves out the token, in case a gateway repeats the request.
func (c *client) sentence(text string) string {
	if c.endpoint.Token != "" {
		text = strings.ReplaceAll(text, c.endpoint.Token, "(the token)")
	}
	return strings.TrimSuffix(forge.Quote(text), ".") + "."
}

// inDoubt reports whether a request that failed may have taken effect all the same.
func inDoubt(err error) bool {
	return err != nil && !api.HasCode(err, api.CodeForgeRateLimit) && (status(err) == 0 || status(err) >= http.StatusInternalServerError)
}
