package api

// SandboxKind names what confines a process.
type SandboxKind string

// The kinds of sandbox.
const (
	SandboxBubblewrap SandboxKind = "bubblewrap"
	SandboxLandlock   SandboxKind = "landlock"
	SandboxSeatbelt   SandboxKind = "seatbelt"
	SandboxNone       SandboxKind = "none"
)

// Sandbox says what confines an agent, or what could on this machine.
type Sandbox struct {
	Kind    SandboxKind `json:"kind" enum:"bubblewrap,landlock,seatbelt,none"`
	Detail  string      `json:"detail" doc:"What it cannot enforce, or why there is none."`
	Missing bool        `json:"missing,omitempty" doc:"There should be one, and it is switched off or cannot be had."`
	Fix     string      `json:"fix,omitempty"`
}
