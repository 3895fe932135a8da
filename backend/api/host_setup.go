package api

// AddHost writes a host into settings.json. It contacts nothing: the host's test, or its first use, sets it up.
type AddHost struct {
	Name         string   `json:"name"`
	Spec         HostSpec `json:"spec"`
	DefaultCloud bool     `json:"defaultCloud,omitempty"`
}

// UpdateHost writes the fields that are set.
type UpdateHost struct {
	Spec         *HostSpec `json:"spec,omitempty" doc:"Replaces the old one, except for its secrets, which have routes of their own."`
	DefaultCloud bool      `json:"defaultCloud,omitempty" doc:"Make it the default cloud."`
}

// CheckHost asks whether a host could run an agent.
type CheckHost struct {
	Harness string `json:"harness,omitempty" doc:"By default, the default harness."`
	Model   string `json:"model,omitempty" doc:"For the built-in harness. By default, its default model."`
}

// HostCheck says what a host has, and what it lacks.
type HostCheck struct {
	Host     string        `json:"host"`
	Harness  string        `json:"harness" doc:"The one that it was tested for."`
	OK       bool          `json:"ok" doc:"No finding is an error."`
	Reached  bool          `json:"reached" doc:"A daemon answered there."`
	Findings []HostFinding `json:"findings"`
}

// HostFinding is the state of one thing that an agent needs on a host.
type HostFinding struct {
	Finding
	Code     Code         `json:"code,omitempty" doc:"For an error, the code that sending an agent there would fail with."`
	Output   string       `json:"output,omitempty" doc:"What ssh, kubectl or npm printed."`
	Remedies []HostRemedy `json:"remedies,omitempty" doc:"What Spinney can do about it. Any one of them may be enough."`
}

// RemedyKind says which route mends a finding.
type RemedyKind string

// The kinds of remedy.
const (
	RemedyInstall  RemedyKind = "install"  // install the harness there
	RemedyLogin    RemedyKind = "login"    // run its login in a terminal there
	RemedySecret   RemedyKind = "secret"   // send a secret
	RemedyTerminal RemedyKind = "terminal" // open a shell there
)

// HostRemedy is a step that the user can have Spinney take.
type HostRemedy struct {
	Kind    RemedyKind `json:"kind" enum:"install,login,secret,terminal"`
	Harness string     `json:"harness,omitempty"`
	Secret  string     `json:"secret,omitempty" doc:"The variable to send."`
}

// OpenHostTerminal asks for a terminal in the user's home folder on an SSH host.
type OpenHostTerminal struct {
	Login string        `json:"login,omitempty" doc:"The harness whose login it runs. By default it runs a shell."`
	Size  *TerminalSize `json:"size,omitempty"`
}

// HostSecret is a variable that a host is sent, or could be. Its value is never given out.
type HostSecret struct {
	Name   string `json:"name"`
	Sent   bool   `json:"sent" doc:"The user approved it for this host."`
	Source string `json:"source,omitempty" doc:"Where its value is on this machine, in words. Absent if it has none."`
	Hint   string `json:"hint,omitempty" doc:"Its last four characters."`
	Forge  string `json:"forge,omitempty" doc:"The URL of the forge whose token it is. Only the daemon there gets such a secret, and no agent."`
	Pasted bool   `json:"pasted,omitempty" doc:"Its value was given for this host alone, and is forgotten when it is withdrawn."`
}

// HostSecrets holds a host's secrets, and the keys and forge tokens on this machine that could join them.
type HostSecrets struct {
	Secrets     []HostSecret `json:"secrets"`
	Undelivered *Error       `json:"undelivered,omitempty" doc:"Why the host has not heard of this change yet. It does when it is next reached."`
}

// SendHostSecret approves a secret for a host, and sends it.
type SendHostSecret struct {
	Name  string `json:"name" doc:"The variable that holds it there."`
	Value string `json:"value,omitempty" doc:"For this host alone. By default, what this machine has under that name."`
}

// SaveHostServer sets an MCP server for the agents on a host. It has either a command or a URL, and ${NAME} stands for a variable there.
type SaveHostServer struct {
	Name    string            `json:"name"`
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}
