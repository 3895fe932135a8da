package api

// Message is a prompt that waits in an agent's queue.
type Message struct {
	ID          string       `json:"id"`
	Preview     string       `json:"preview" doc:"The start of its text."`
	Attachments []Attachment `json:"attachments,omitempty"`
	Steering    bool         `json:"steering,omitempty" doc:"The harness has it, and takes it at its next tool call. It cannot be changed until the turn ends."`
	Undelivered bool         `json:"undelivered,omitempty" doc:"It has not reached the agent's host yet."`
}

// MessageText is the whole text of a queued message.
type MessageText struct {
	Text string `json:"text"`
}

// SendMessage starts the next turn, or queues it behind a running one.
type SendMessage struct {
	Text        string   `json:"text"`
	Attachments []Upload `json:"attachments,omitempty"`
	Steer       bool     `json:"steer,omitempty" doc:"Join the running turn at its next tool call. If the harness cannot take it, it goes first in the queue."`
}

// UpdateMessage changes the fields that are set, of a queued message.
type UpdateMessage struct {
	Text     *string `json:"text,omitempty"`
	Position *int    `json:"position,omitempty" minimum:"0" doc:"Its new place in the queue, from 0."`
	Steer    bool    `json:"steer,omitempty" doc:"Send it now, as when steering."`
}

// Upload is a file to send with a prompt: a PNG, JPEG, GIF or WebP image.
type Upload struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Attachment is a file that was sent with a prompt, or that an agent saved. The agent's attachment route serves it.
type Attachment struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	MediaType string `json:"mediaType"`
	Bytes     int    `json:"bytes"`
	SHA256    string `json:"sha256,omitempty" doc:"Only an artifact has it."`
}

// SideQuestion is asked of a copy of an agent that can change nothing. The agent never learns of it.
type SideQuestion struct {
	Question string `json:"question"`
}

// SideAnswer answers a side question. It is not kept.
type SideAnswer struct {
	Answer string `json:"answer" doc:"Markdown."`
	Forked bool   `json:"forked" doc:"It came from the harness's own context. Otherwise, from Spinney's record of the conversation."`
	Usage  Usage  `json:"usage"`
}
