package builtin

import (
	"strings"

	"github.com/spinney-app/spinney/internal/model"
)

// leastEntryBytes is the shortest that one step is cut to, before whole steps are left out.
const leastEntryBytes = 200

// retell writes messages as plain text of about budget bytes at most, or whole if that is negative.
// Long tool calls and results are cut first, and what the user said last.
func retell(messages []model.Message, budget int) string {
	for limit := budget; ; limit /= 2 {
		var out strings.Builder
		for _, message := range messages {
			for _, block := range message.Blocks {
				if entry := retellBlock(message.Role, block, limit); entry != "" {
					out.WriteString(entry + "\n\n")
				}
			}
		}
		if out.Len() <= budget || limit < 2*leastEntryBytes {
			return clipMiddle(out.String(), budget)
		}
	}
}

func retellBlock(role model.Role, block model.Block, limit int) string {
	switch {
	case block.Kind == model.Text && role == model.User:
		return "User: " + clipMiddle(block.Text, 16*limit)
	case block.Kind == model.Text:
		return "Agent: " + clipMiddle(block.Text, 4*limit)
	case block.Kind == model.Picture:
		return "User: [an image]"
	case block.Kind == model.ToolCall:
		return "Agent called " + block.Name + ": " + clipMiddle(block.Arguments, limit)
	case block.Kind == model.ToolResult && block.Failed:
		return "It failed: " + clipMiddle(block.Text, limit)
	case block.Kind == model.ToolResult:
		return "Result: " + clipMiddle(block.Text, limit)
	}
	return ""
}
