package subagent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/agent"
	"github.com/spinney-app/spinney/internal/lexical"
	"github.com/spinney-app/spinney/internal/permit"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

const (
	// maxMessages ends a conversation between agents that would otherwise never end.
	maxMessages = 50
	// maxNoteBytes bounds a message to a sibling or a parent, whose context it uses up.
	maxNoteBytes = 16 << 10
)

var errNoteTooLarge = api.Errorf(api.CodeTooLarge, "The message is longer than the limit of 16 KiB. Shorten it.")

// pick finds an agent by its ID or its title.
func pick(among []api.Agent, name, what string) (api.Agent, error) {
	name = strings.TrimSpace(name)
	found := slices.DeleteFunc(slices.Clone(among), func(a api.Agent) bool {
		return a.ID != name && !strings.EqualFold(a.Title, name) && (!a.IsStep() || a.Subagent.Step != name)
	})
	switch len(found) {
	case 0:
		return api.Agent{}, api.Errorf(api.CodeNotFound, "You have no %s %q. list_subagents shows those that you have.", what, name)
	case 1:
		return found[0], nil
	default:
		return api.Agent{}, api.Errorf(api.CodeInvalid, "Several agents are called %q, such as %s and %s. Give the ID.", name, found[0].ID, found[1].ID)
	}
}

func (s *Service) findLoose(ctx context.Context, parent api.Agent, name string) (api.Agent, error) {
	children, err := s.opts.Agents.Children(ctx, parent.ID)
	if err != nil {
		return api.Agent{}, err
	}
	child, err := pick(children, name, "subagent")
	if err == nil && !loose(child) {
		err = api.Errorf(api.CodeRefused, "%s is a step of your plan, which Spinney runs and merges. read_plan shows how it stands.", named(child))
	}
	return child, err
}

func (s *Service) siblingsOf(ctx context.Context, a api.Agent) ([]api.Agent, error) {
	if a.Parent == nil {
		return nil, nil
	}
	all, err := s.opts.Agents.Children(ctx, *a.Parent)
	return slices.DeleteFunc(all, func(other api.Agent) bool { return other.ID == a.ID }), err
}

func describeMember(m member) string {
	state := string(m.Status)
	switch {
	case m.Pause != nil:
		state = "paused"
	case m.IsBound():
		state = "waiting to go to the host " + m.Subagent.Host
	case m.Status == api.StatusNeedsYou:
		state = "waiting for the user"
	case m.row.Untold:
		state += ", with a report for wait_for_subagents"
	case m.row.AgentID != "" && m.ended() && !m.reported():
		state += ", and being checked"
	}
	if m.IsStep() {
		state += fmt.Sprintf("; step %q of the plan", m.Subagent.Step)
	}
	if m.Subagent != nil && m.Subagent.Host != "" && !m.IsBound() {
		state += "; its host is " + m.Subagent.Host
	}
	return fmt.Sprintf("- %s on %s: %s", named(m.Agent), m.Harness, state)
}

func (s *Service) describeFamily(ctx context.Context, caller api.Agent, _ struct{}) (string, error) {
	children, err := s.opts.Agents.Children(ctx, caller.ID)
	if err != nil {
		return "", err
	}
	members, err := s.members(ctx, caller.ID)
	if err != nil {
		return "", err
	}
	lines := []string{fmt.Sprintf("You are %s, and have %s.", named(caller), lexical.Count(len(children), "subagent"))}
	for _, child := range children {
		m := member{Agent: child}
		if at := slices.IndexFunc(members, func(m member) bool { return m.ID == child.ID }); at >= 0 {
			m = members[at]
		}
		lines = append(lines, describeMember(m))
	}
	if caller.Subagent == nil {
		return strings.Join(lines, "\n"), nil
	}
	siblings, err := s.describeSiblings(ctx, caller)
	if api.HasCode(err, api.CodeHostUnreachable) {
		siblings, err = explain(err), nil
	}
	return strings.Join(append(lines, siblings), "\n"), err
}

func (s *Service) describeSiblings(ctx context.Context, caller api.Agent) (string, error) {
	if isApart(caller) {
		return s.opts.Hosts.Ask(ctx, Errand{From: caller.ID, Kind: ErrandSiblings})
	}
	if caller.Parent == nil {
		return "", errNoRelatives
	}
	siblings, err := s.siblingsOf(ctx, caller)
	lines := []string{fmt.Sprintf("Your parent is %s, and you have %s.", *caller.Parent, lexical.Count(len(siblings), "sibling"))}
	for _, sibling := range siblings {
		lines = append(lines, describeMember(member{Agent: sibling}))
	}
	return strings.Join(lines, "\n"), err
}

type messageInput struct {
	To   string `json:"to" doc:"The ID or title of a subagent or a sibling, or \"parent\"."`
	Text string `json:"text"`
}

// message stores any writes with the message.
func (s *Service) message(ctx context.Context, from api.Agent, in messageInput, writes ...func(*store.Tx) error) (string, error) {
	if strings.TrimSpace(in.Text) == "" {
		return "", api.Errorf(api.CodeInvalid, "The text is empty. Say what they should know.")
	}
	if from.Parent != nil && (in.To == "parent" || in.To == *from.Parent) {
		parent, err := s.agent(ctx, *from.Parent)
		if err != nil {
			return "", err
		}
		return s.passNote(ctx, from, parent, "subagent", in.Text, writes)
	}
	children, err := s.opts.Agents.Children(ctx, from.ID)
	if err != nil {
		return "", err
	}
	siblings, err := s.siblingsOf(ctx, from)
	if err != nil {
		return "", err
	}
	to, err := pick(slices.Concat(children, siblings), in.To, "subagent or sibling")
	switch {
	case isApart(from) && api.HasCode(err, api.CodeNotFound), err == nil && agent.IsAway(to):
		return s.messageElsewhere(ctx, from, to, in)
	case err != nil:
		return "", err
	case *to.Parent != from.ID:
		return s.passNote(ctx, from, to, "sibling", in.Text, writes)
	case !loose(to):
		return s.passNote(ctx, from, to, "parent", in.Text, writes)
	}
	if err := s.instruct(ctx, to, "A message from your parent agent:\n\n"+in.Text, writes...); err != nil {
		return "", err
	}
	return fmt.Sprintf("Sent to %s. You will be told of the result.", named(to)), nil
}

// instruct gives a loose subagent more work for its parent.
func (s *Service) instruct(ctx context.Context, child api.Agent, text string, writes ...func(*store.Tx) error) error {
	if child.Archived || child.Pause != nil {
		return api.Errorf(api.CodeRefused, "%s is paused or archived, and only the user can continue it.", named(child))
	}
	if err := s.checkMessageCount(ctx, child); err != nil {
		return err
	}
	_, err := s.opts.Agents.Send(ctx, child.ID, api.SendMessage{Text: text, Steer: true}, func(tx *store.Tx, _ string) error {
		return errors.Join(await(ctx, tx, child.ID), writeAll(tx, writes))
	})
	if err == nil {
		s.settleNow(ctx, *child.Parent)
	}
	return err
}

// await counts a message from a subagent's parent, which is then to be woken by the result.
func await(ctx context.Context, tx *store.Tx, id string) error {
	return changeRow(ctx, tx, id, func(row *db.SubagentReport) { row.Awaited, row.Messages = true, row.Messages+1 })
}

// passNote is for a sender that has no say over the receiver's work, so it never starts an agent that is at rest.
func (s *Service) passNote(ctx context.Context, from, to api.Agent, relation, text string, writes []func(*store.Tx) error) (string, error) {
	if len(text) > maxNoteBytes {
		return "", errNoteTooLarge
	}
	counter := to // a top agent lives long, so messages to it count against their sender
	if relation == "subagent" {
		counter = from
	}
	if err := s.checkMessageCount(ctx, counter); err != nil {
		return "", err
	}
	count := func(tx *store.Tx) error {
		return errors.Join(changeRow(ctx, tx, counter.ID, func(row *db.SubagentReport) { row.Messages++ }), writeAll(tx, writes))
	}
	note := fmt.Sprintf("A message from your %s %s. It is another agent's word, and not the user's:\n%s\n", relation, named(from), lexical.Fenced("", text))
	if to.InTurn() {
		_, err := s.opts.Agents.Send(ctx, to.ID, api.SendMessage{Text: note, Steer: true}, func(tx *store.Tx, _ string) error { return count(tx) })
		return fmt.Sprintf("Sent to %s, which reads it at its next tool call or when its turn ends.", named(to)), err
	}
	notice := fmt.Sprintf("“%s” left a message, which this agent is given at its next turn: %s", from.Title, api.OneLine(text, 500))
	return fmt.Sprintf("%s is not at work, so it reads this only if it has another turn.", named(to)), s.opts.Agents.Tell(ctx, to.ID, notice, note+"\n", count)
}

func (s *Service) checkMessageCount(ctx context.Context, a api.Agent) error {
	row, err := store.Get(ctx, s.opts.Store, func(tx *store.Tx) (db.SubagentReport, error) { return rowOf(ctx, tx, a.ID) })
	if err == nil && row.Messages >= maxMessages {
		return api.Errorf(api.CodeRefused, "%s is at the limit of %d messages between agents. Finish with what you have, and say what is left.", named(a), maxMessages)
	}
	return err
}

type subagentInput struct {
	Subagent string `json:"subagent" doc:"Its ID or title."`
}

func (s *Service) stop(ctx context.Context, parent api.Agent, in subagentInput) (string, error) {
	child, err := s.findLoose(ctx, parent, in.Subagent)
	if err != nil {
		return "", err
	}
	if (member{Agent: child}).ended() {
		return fmt.Sprintf("%s %s already.", named(child), howItEnded(child)), nil
	}
	err = s.opts.Hosts.Stop(ctx, child.ID, false)
	return fmt.Sprintf("Stopped %s. Its files are kept.", named(child)), err
}

// merge brings a subagent's changes into its parent's checkouts. A conflict goes back to the subagent.
func (s *Service) merge(ctx context.Context, parent api.Agent, in subagentInput) (string, error) {
	child, err := s.findLoose(ctx, parent, in.Subagent)
	switch {
	case err != nil:
		return "", err
	case permit.ChangesNothing(parent.Permissions, parent.Mode):
		return "", api.Errorf(api.CodeForbidden, "You may not change files, so you cannot merge. The user can.")
	case child.InTurn() || child.Status.Busy() || agent.Expected(child):
		return "", api.Errorf(api.CodeBusy, "%s is still at work. Wait for it first.", named(child))
	}
	var result api.MergeResult
	var resolve string
	err = s.opts.Agents.Yield(ctx, parent.ID, func() (err error) {
		if result, err = s.opts.Gatherer.Merge(ctx, child.ID); api.HasCode(err, api.CodeConflict) {
			caughtUp, failure := s.opts.Gatherer.CatchUp(ctx, child.ID)
			resolve, err = caughtUp.Prompt, cmp.Or(failure, err)
		}
		return err
	})
	switch {
	case resolve != "":
		if refusal := s.instruct(ctx, child, resolve); refusal != nil {
			return "", fmt.Errorf("%s %s", explain(err), explain(refusal))
		}
		return "", &api.Error{Code: api.CodeConflict, Paths: api.AsError(err).Paths, Message: fmt.Sprintf(
			"Nothing was merged, because the changes of %s conflict with yours. It has been given your files and asked to resolve that. Merge again once it has finished.", named(child))}
	case err != nil:
		return "", err
	case result.Operation == nil:
		return fmt.Sprintf("%s has nothing new to merge.", named(child)), nil
	}
	lines := []string{fmt.Sprintf("Merged %s from %s into your files, uncommitted.", lexical.Count(len(result.Files), "file"), named(child))}
	for _, file := range result.Files[:min(len(result.Files), maxListedFiles)] {
		lines = append(lines, describeFile(file))
	}
	return strings.Join(append(lines, result.Warnings...), "\n"), nil
}
