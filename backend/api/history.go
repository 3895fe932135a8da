package api

import "time"

// HistorySearch asks for the titles and items that hold every word of a text.
type HistorySearch struct {
	Text   string `query:"text" required:"true" doc:"Words, each found anywhere in a word, whatever its case and accents. No character is syntax. At most 1,000 characters."`
	Agent  string `query:"agent" doc:"Only this agent's. An ID, or the start of one."`
	Before string `query:"before" doc:"The last page's next value."`
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
}

// HistoryMatch is a title or an item that a search found.
type HistoryMatch struct {
	Agent     string      `json:"agent" doc:"The agent's ID."`
	Title     string      `json:"title" doc:"The agent's title."`
	Archived  bool        `json:"archived,omitempty"`
	Kind      string      `json:"kind" enum:"title,prompt,message,thought,tool,plan,approval,question,notice,setup,artifact,result"`
	Item      int         `json:"item,omitempty" doc:"The item's number. Absent for a title."`
	Turn      int         `json:"turn,omitempty"`
	Rewound   bool        `json:"rewound,omitempty" doc:"A rewind took its turn out of the conversation."`
	CreatedAt time.Time   `json:"createdAt"`
	Snippet   string      `json:"snippet" doc:"One line of plain text around the match."`
	Ranges    []TextRange `json:"ranges" doc:"What matched in the snippet, in order."`
	Offset    int         `json:"offset,omitempty" doc:"For a message, where the match starts in its text, in UTF-16 code units."`
}

// HistoryMatches is a page of matches: titles, then items, each newest first.
type HistoryMatches struct {
	Matches []HistoryMatch `json:"matches"`
	Next    string         `json:"next,omitempty" doc:"Pass it as before for the next page. Absent on the last."`
}
