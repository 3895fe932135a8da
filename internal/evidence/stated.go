package evidence

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/store"
	"github.com/spinney-app/spinney/internal/store/db"
)

// Briefing asks an agent to end in the form that StatedBy reads.
const Briefing = `End your last message with a short summary of what you did. Then add the line "Risks:" and a list of what could be wrong or was not tested, or "Risks: none".`

const (
	maxStatedBytes = 32 << 10
	maxRisks       = 50
)

var (
	// risksLabel matches "## Risks", "**Known risks:** text" and "Risks and caveats: text", but no sentence about risks.
	risksLabel = regexp.MustCompile(`(?i)^(?:#+\s*)?[*_]*(?:(?:known|remaining|open|potential|possible|main|residual) )?(?:risks?|caveats?)` +
		`(?: ?(?:and|&|/|,) ?\w+(?: \w+)?)?[*_]*(?:$|:[*_]*\s*(.*)$)`)
	heading = regexp.MustCompile(`^(?:#+\s|\*\*[^*]+\*\*:?$)`)
	bullet  = regexp.MustCompile(`^(?:[-*+•]|\d+[.)])\s+`)
	noRisks = regexp.MustCompile(`(?i)^[*_]*(?:none|n/a|no risks)(?: (?:known|identified|found))?[.*_]*$`)
)

// StatedBy reads an agent's last message, outside the turns that were rewound.
func StatedBy(ctx context.Context, tx *store.Tx, agent api.Agent) (api.Stated, error) {
	// One for each turn, so the first that was not rewound is among these.
	rows, err := tx.LastMessageRows(ctx, db.LastMessageRowsParams{AgentID: agent.ID, Limit: int64(len(agent.RewoundTurns) + 1)})
	for _, row := range rows {
		if turn := int(row.Turn); !slices.Contains(agent.RewoundTurns, turn) {
			stated := parseStated(row.Text)
			stated.Turn = turn
			return stated, nil
		}
	}
	return api.Stated{Risks: []string{}}, err
}

// parseStated takes the risks out of a message. They end at a heading, or at a new paragraph that is not in their list.
func parseStated(message string) api.Stated {
	var summary strings.Builder
	risks := []string{}
	var inRisks, inCode, afterBlank, begun bool
	for line := range strings.Lines(message) {
		text := strings.TrimSpace(line)
		if strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~") {
			inCode, inRisks = !inCode, false
		}
		isItem, indented := bullet.MatchString(text), line[0] == ' ' || line[0] == '\t'
		if heading.MatchString(text) || (text != "" && begun && afterBlank && !isItem && !indented) {
			inRisks = false
		}
		switch label := risksLabel.FindStringSubmatch(text); {
		case label != nil && !inCode:
			if inRisks, begun = true, label[1] != ""; begun {
				risks = append(risks, label[1])
			}
		case !inRisks:
			summary.WriteString(line)
		case text == "":
		case isItem || !begun:
			risks, begun = append(risks, bullet.ReplaceAllString(text, "")), true
		default:
			risks[len(risks)-1] += " " + text
		}
		afterBlank = text == ""
	}
	risks = slices.DeleteFunc(risks, noRisks.MatchString)
	risks = risks[:min(len(risks), maxRisks)]
	for i, risk := range risks {
		risks[i] = api.Clip(risk, maxCommandBytes)
	}
	return api.Stated{Summary: api.Clip(strings.TrimSpace(summary.String()), maxStatedBytes), Risks: risks}
}
