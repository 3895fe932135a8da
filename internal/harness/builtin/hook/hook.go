// Package hook describes a tool call until internal/hook does.
package hook

import "encoding/json"

// The tools.
const Shell, Read, Write, Edit, Search, List, Todo, Ask, Skill = "Shell", "Read", "Write", "Edit", "Search", "List", "Todo", "Ask", "Skill"

// Replacement is one edit.
type Replacement struct {
	Old, New string
	All      bool
}

// Call is a tool call.
type Call struct {
	ID, Tool, Command, Dir, Path, Content, Pattern string
	Edits                                          []Replacement
	Arguments                                      json.RawMessage
}
