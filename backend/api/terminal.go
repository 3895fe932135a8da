package api

// TerminalPurpose says what a terminal was opened for.
type TerminalPurpose string

// The purposes of a terminal.
const (
	TerminalShell TerminalPurpose = "shell"
	TerminalRun   TerminalPurpose = "run"   // one of a project's run scripts
	TerminalAgent TerminalPurpose = "agent" // a terminal agent's own, which has the agent's ID
)

// Terminal is a screen that the daemon keeps, and the program that runs in it.
type Terminal struct {
	ID      string          `json:"id"`
	AgentID string          `json:"agentId"`
	Purpose TerminalPurpose `json:"purpose" enum:"shell,run,agent"`
	Title   string          `json:"title"`
	Root    string          `json:"root" doc:"The root of the checkout that it is in."`
	Path    string          `json:"path" doc:"The folder that its program was started in."`
	Running bool            `json:"running"`
	Busy    string          `json:"busy,omitempty" doc:"The name of a program that a shell is running. It is true when read; no event follows it."`
	Exit    *TerminalExit   `json:"exit,omitempty" doc:"How its last program ended. Absent while one runs, and when that is not known."`
}

// TerminalExit is how a terminal's program ended.
type TerminalExit struct {
	Code   int    `json:"code" doc:"After a signal, 128 plus its number."`
	Signal string `json:"signal,omitempty"`
	Reason string `json:"reason,omitempty" doc:"Set when Spinney ended it: a sentence that says why."`
}

// TerminalList holds terminals, oldest first.
type TerminalList struct {
	Terminals []Terminal `json:"terminals"`
}

// TerminalSize is in characters.
type TerminalSize struct {
	Columns int `json:"columns" minimum:"2" maximum:"1000"`
	Rows    int `json:"rows" minimum:"1" maximum:"500"`
}

// OpenTerminal asks for a shell in one of an agent's checkouts.
type OpenTerminal struct {
	Root string        `json:"root,omitempty" doc:"By default, the first."`
	Size *TerminalSize `json:"size,omitempty"`
}

// A terminal's WebSocket speaks TerminalProtocol. A browser, which cannot set a header,
// offers a second subprotocol: TerminalTokenPrefix followed by its token.
const (
	TerminalProtocol    = "spinney.terminal.v1"
	TerminalTokenPrefix = "spinney.token."
)

// TerminalMessageKind says what a TerminalMessage is for. Skip kinds that you do not know.
type TerminalMessageKind string

// The kinds of message. The first five come from the daemon.
const (
	TerminalReset   TerminalMessageKind = "reset"   // clear everything: a replay follows
	TerminalSized   TerminalMessageKind = "size"    // the output that follows was written for this size
	TerminalLive    TerminalMessageKind = "live"    // the replay is over
	TerminalState   TerminalMessageKind = "state"   // a program started or ended
	TerminalRefused TerminalMessageKind = "refused" // input was not taken
	TerminalResize  TerminalMessageKind = "resize"  // the size that this viewer would like
	TerminalShown   TerminalMessageKind = "shown"   // this viewer has drawn so many more bytes
)

// TerminalMessage is a text message on a terminal's WebSocket. Binary messages are output one way, and input the other.
type TerminalMessage struct {
	Kind     TerminalMessageKind `json:"kind" doc:"From the daemon: reset, size, live, state or refused. To it: resize or shown."`
	Size     *TerminalSize       `json:"size,omitempty"`
	Terminal *Terminal           `json:"terminal,omitempty"`
	Bytes    int                 `json:"bytes,omitempty"`
	Error    *Error              `json:"error,omitempty"`
}
