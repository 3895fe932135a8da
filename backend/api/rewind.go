package api

// Rewind asks to put an agent's files back as they were after a turn.
type Rewind struct {
	Turn         int  `json:"turn" minimum:"0" doc:"0 is before the first."`
	Conversation bool `json:"conversation,omitempty" doc:"Also take the later turns out of the conversation."`
	KeepForeign  bool `json:"keepForeign,omitempty" doc:"Leave the files that the preview lists as foreign as they are."`
}

// RewindPreview is what a rewind would do now.
type RewindPreview struct {
	Files    []FileChange `json:"files" doc:"From the files as they are to the files as they were."`
	Ranges   []Range      `json:"ranges" doc:"Pass one to the patch route to see the changes."`
	Foreign  []FileRef    `json:"foreign" doc:"Those of the files that hold changes which may not be this agent's."`
	Warnings []string     `json:"warnings,omitempty"`
}
