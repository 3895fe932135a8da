package pullrequest

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/forge"
)

// What the forges take. A body leaves room for the links to the others.
const (
	maxTitleRunes = 255
	maxBodyBytes  = 60_000
)

func (p *publishing) validate() error {
	if strings.ContainsRune(p.request.Message, 0) {
		return api.Errorf(api.CodeInvalid, "A commit's message must be plain text.")
	}
	for _, proposal := range p.request.Proposals {
		switch {
		case strings.ContainsAny(strings.TrimSpace(proposal.Title), "\r\n\x00") || utf8.RuneCountInString(proposal.Title) > maxTitleRunes:
			return api.Errorf(api.CodeInvalid, "A pull request's title is one line of at most %d characters. Shorten it.", maxTitleRunes)
		case len(proposal.Body) > maxBodyBytes:
			return api.Errorf(api.CodeTooLarge, "A pull request's description can have %d bytes, and this has %d. Shorten it.", maxBodyBytes, len(proposal.Body))
		case strings.ContainsAny(proposal.Base, " ~^:?*[\\\x00\t\r\n"):
			return api.Errorf(api.CodeInvalid, "%q cannot be the name of a branch.", proposal.Base)
		}
	}
	return nil
}

// proposalFor joins what was given for a root with what was given for all.
func (p *publishing) proposalFor(t Target) (joined api.Proposal) {
	for _, general := range []bool{false, true} {
		for _, given := range p.request.Proposals {
			if general && given.Root == "" || !general && given.Root != "" && t.holds(p.agent, given.Root) {
				joined = api.Proposal{Title: cmp.Or(joined.Title, strings.TrimSpace(given.Title)), Body: cmp.Or(joined.Body, given.Body), Base: cmp.Or(joined.Base, given.Base)}
			}
		}
	}
	return joined
}

func (p *publishing) open(ctx context.Context, one *part) error {
	base := *one.Base.Repository
	if one.Push.Repository == nil || one.Push.Repository.Forge != base.Forge {
		return api.Errorf(api.CodeRefused, "It went to %s, which is not on %s. Name a remote there with \"git config remote.pushDefault NAME\".", one.Push.Address, base.Forge)
	}
	proposal := one.proposal
	if proposal.Title == "" || proposal.Body == "" {
		facts, err := p.gather(ctx, p.agent, one.Target, one.commit)
		if err != nil {
			return err
		}
		proposal.Title, proposal.Body = cmp.Or(proposal.Title, facts.title()), cmp.Or(proposal.Body, facts.body())
	}
	server, err := p.signIn(ctx, base.Forge)
	if err != nil {
		return err
	}
	number, err := server.Open(ctx, base.Name, forge.Proposal{
		Head: forge.Branch{Repo: one.Push.Repository.Name, Name: one.Head}, Base: one.BaseBranch, Title: proposal.Title, Body: proposal.Body, Draft: p.request.Draft,
	})
	if err != nil {
		return err
	}
	pr, err := p.ask(ctx, base, number)
	if err == nil {
		err = p.take(ctx, p.agent, &one.Target, pr)
	}
	if err == nil {
		p.tell(ctx, p.agent, fmt.Sprintf("Opened pull request #%d: %s", pr.Number, pr.URL))
	}
	return err
}

// The part of a body that Spinney keeps up to date. The rest is never touched.
const (
	relatedStart = "<!-- spinney:related -->"
	relatedEnd   = "<!-- /spinney:related -->"
)

// crossLink has each of the agent's open pull requests name the others.
func (p *publishing) crossLink(ctx context.Context) {
	records, err := p.records(ctx, p.agent.ID)
	if err != nil {
		p.failures = append(p.failures, rootFailure{p.agent.Checkouts[0].Root, err})
		return
	}
	for _, c := range p.agent.Checkouts {
		var others []string
		for _, other := range p.agent.Checkouts {
			if r := records[other.Root]; other.Root != c.Root && (r.isOpen() || r.isMerged()) {
				others = append(others, "- "+r.PullRequest.URL)
			}
		}
		related := strings.Join(others, "\n")
		if r := records[c.Root]; !r.isOpen() || related == "" || related == r.Related { // so a list that someone has removed stays away
			continue
		}
		if err := p.putRelated(ctx, rootKey{p.agent.ID, c.Root}, related); err != nil && !p.hasFailed(c.Root) {
			described := *api.AsError(err)
			described.Message = "Its pull request is open, but does not link the others. " + described.Message
			p.failures = append(p.failures, rootFailure{c.Root, &described})
		}
	}
}

// putRelated edits the body as it is at this moment.
func (s *Service) putRelated(ctx context.Context, key rootKey, related string) error {
	_, _, err := s.change(ctx, key, func(r *record) error {
		pr, err := s.ask(ctx, r.PullRequest.Repository, r.PullRequest.Number)
		if err != nil {
			return err
		}
		r.Related = related
		body := withRelated(pr.Body, related)
		if body == pr.Body {
			return nil
		}
		server, err := s.signIn(ctx, pr.Repository.Forge)
		if err != nil {
			return err
		}
		r.PullRequest = new(*r.PullRequest)
		r.PullRequest.Body = body
		return server.SetBody(ctx, pullOf(&pr), body)
	})
	return err
}

func withRelated(body, related string) string {
	block := relatedStart + "\nThis change spans several repositories. It goes with:\n\n" + related + "\n" + relatedEnd
	if start := strings.LastIndex(body, relatedStart); start >= 0 {
		if _, after, ended := strings.Cut(body[start:], relatedEnd); ended {
			return body[:start] + block + after
		}
	}
	return strings.TrimLeft(strings.TrimRight(body, "\r\n")+"\n\n"+block, "\n")
}
