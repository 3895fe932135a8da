package history

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
)

const (
	maxSearchCharacters = 1000
	candidatePage       = 256
	kindTitle           = "title"
)

// place is where a page ends: at an agent's position among the titles, or at an entry's ID among the items.
type place struct {
	inItems bool
	before  int64
}

func (p place) String() string {
	if p.inItems {
		return fmt.Sprint("i", p.before)
	}
	return fmt.Sprint("t", p.before)
}

func parsePlace(text string) (place, error) {
	if text == "" {
		return place{before: math.MaxInt64}, nil
	}
	before, err := strconv.ParseInt(text[1:], 10, 64)
	if err != nil || (text[0] != 'i' && text[0] != 't') {
		return place{}, api.Errorf(api.CodeInvalid, "%q does not name a page. Pass the last page's next value as before.", text)
	}
	return place{text[0] == 'i', before}, nil
}

type search struct {
	words   []string
	agentID string
	limit   int
	at      place
	page    api.HistoryMatches
}

// Search returns a page of the titles and items that hold every word of a text. A text with no word matches nothing.
func Search(ctx context.Context, s *store.Store, request api.HistorySearch) (page api.HistoryMatches, err error) {
	if utf8.RuneCountInString(request.Text) > maxSearchCharacters {
		return page, api.Errorf(api.CodeInvalid, "The search text is longer than the limit of 1,000 characters. Search for a part of it.")
	}
	run := search{words: strings.Fields(fold(request.Text)), limit: request.Limit, page: api.HistoryMatches{Matches: []api.HistoryMatch{}}}
	if run.at, err = parsePlace(request.Before); err != nil || len(run.words) == 0 {
		return run.page, err
	}
	err = s.Read(ctx, func(tx *store.Tx) error {
		if request.Agent != "" {
			agent, err := tx.Agent(request.Agent)
			if err != nil {
				return err
			}
			run.agentID = agent.ID
		}
		if run.at.inItems {
			return nil
		}
		return run.titles(ctx, tx)
	})
	// Each page of candidates is a read of its own, so that a long search keeps no reader from the agents.
	for more := true; more && err == nil && run.page.Next == ""; {
		more, err = store.Get(ctx, s, func(tx *store.Tx) (bool, error) { return run.items(ctx, tx) })
	}
	return run.page, err
}

// titles reads them all: there is one short one for each agent.
func (s *search) titles(ctx context.Context, tx *store.Tx) error {
	rows, err := tx.AgentTitles(ctx, s.at.before)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if s.agentID != "" && s.agentID != row.ID {
			continue
		}
		if found, ok := find(row.Title, s.words); ok {
			if err := s.add(tx, row.ID, api.Item{Kind: kindTitle}, found); err != nil || s.page.Next != "" {
				return err
			}
			s.at.before = row.Position
		}
	}
	s.at = place{inItems: true, before: math.MaxInt64}
	return nil
}

// items checks the next candidates against their text, and reports whether there may be more.
func (s *search) items(ctx context.Context, tx *store.Tx) (bool, error) {
	entries, err := tx.SearchCandidates(matchQuery(s.words), s.at.before, s.agentID, candidatePage)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if err := ctx.Err(); err != nil {
			return false, err
		}
		item, err := itemOf(tx, entry)
		if err != nil {
			return false, err
		}
		if found, ok := find(searchable(item), s.words); ok {
			if err := s.add(tx, entry.AgentID, item, found); err != nil || s.page.Next != "" {
				return false, err
			}
		}
		s.at.before = entry.ID
	}
	return len(entries) == candidatePage, nil
}

// add puts a match on the page or, if that is full, notes where the next one starts.
func (s *search) add(tx *store.Tx, agentID string, item api.Item, found snippet) error {
	if len(s.page.Matches) == s.limit {
		s.page.Next = s.at.String()
		return nil
	}
	agent, err := tx.Agent(agentID)
	if err != nil {
		return err
	}
	match := api.HistoryMatch{
		Agent: agent.ID, Title: agent.Title, Archived: agent.Archived,
		Kind: string(item.Kind), Item: item.Number, Turn: item.Turn, Rewound: slices.Contains(agent.RewoundTurns, item.Turn),
		CreatedAt: item.CreatedAt, Snippet: found.text, Ranges: found.ranges,
	}
	switch item.Kind {
	case kindTitle:
		match.CreatedAt = agent.CreatedAt
	case api.ItemMessage:
		match.Offset = utf16Length(item.Text[:min(found.at, len(item.Text))])
	}
	s.page.Matches = append(s.page.Matches, match)
	return nil
}
