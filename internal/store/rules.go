package store

import (
	"slices"
	"strings"
	"time"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Rules returns every rule, oldest first.
func (tx *Tx) Rules() ([]api.Rule, error) { return decodeAll[api.Rule](tx.RuleDocs(tx.ctx)) }

// RulesFor returns the rules that hold in a workspace, oldest first.
func (tx *Tx) RulesFor(workspace string) ([]api.Rule, error) {
	return decodeAll[api.Rule](tx.RuleDocsFor(tx.ctx, workspace))
}

// AddRule saves a rule, or returns the same one if it is there.
func (tx *Tx) AddRule(wanted api.AddRule) (api.Rule, error) {
	rules, err := tx.RulesFor(wanted.Workspace)
	if err != nil {
		return api.Rule{}, err
	}
	for _, rule := range rules {
		if rule.Workspace == wanted.Workspace && rule.Pattern == wanted.Pattern && rule.Effect == wanted.Effect {
			return rule, nil
		}
	}
	rule := api.Rule{ID: api.NewID(), Workspace: wanted.Workspace, Pattern: wanted.Pattern, Effect: wanted.Effect, CreatedAt: time.Now().UTC()}
	doc, err := encode(rule)
	if err == nil {
		err = tx.InsertRule(tx.ctx, db.InsertRuleParams{ID: rule.ID, WorkspaceID: rule.Workspace, Doc: doc})
	}
	if err != nil {
		return api.Rule{}, err
	}
	return rule, tx.Emit(api.Event{Kind: api.EventRulesUpdated})
}

// RemoveRule removes the one rule whose ID starts with prefix, and returns it.
func (tx *Tx) RemoveRule(prefix string) (api.Rule, error) {
	rules, err := tx.Rules()
	if err != nil {
		return api.Rule{}, err
	}
	rules = slices.DeleteFunc(rules, func(rule api.Rule) bool { return prefix == "" || !strings.HasPrefix(rule.ID, prefix) })
	if len(rules) == 0 {
		return api.Rule{}, api.Errorf(api.CodeNotFound, "No rule's ID starts with %q. `spinney rules list` shows them.", prefix)
	} else if len(rules) > 1 {
		return api.Rule{}, api.Errorf(api.CodeInvalid, "More than one rule's ID starts with %q. Give more of it.", prefix)
	}
	if err := tx.DeleteRule(tx.ctx, rules[0].ID); err != nil {
		return api.Rule{}, err
	}
	return rules[0], tx.Emit(api.Event{Kind: api.EventRulesUpdated})
}
