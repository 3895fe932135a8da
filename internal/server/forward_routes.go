package server

// answerer says which daemon answers a route about an agent on another host.
type answerer int

const (
	// here is this daemon: from its record, or through a package that reaches the host for itself.
	here answerer = iota + 1
	// onCopy is this daemon too, on the agent's copy. An agent of a workspace on a host has none, so its own daemon answers.
	onCopy
	// there is the agent's own daemon.
	there
	// thereToWork is there, for what also takes the agent out of plan or ask mode. That is not left to its daemon's word.
	thereToWork
	// thereIfLinked is there while there is a link, and otherwise onCopy. It is for what a window asks unbidden, which must not wake a pod.
	thereIfLinked
	// withParent is there for a subagent whose parent is on the same daemon, and otherwise onCopy.
	withParent
)

// agentPath starts each route that is about one agent.
const agentPath = "/v1/agents/{id}"

// answerers has every route under agentPath, by its method and the rest of its path.
var answerers = map[string]answerer{
	"GET ":                          here,
	"PATCH ":                        here,
	"GET /turns":                    here,
	"GET /turn-prompts":             here,
	"GET /items":                    here,
	"GET /items/{number}/output":    here,
	"GET /attachments/{attachment}": here,
	"GET /export":                   here,

	"POST /messages":             here,
	"GET /messages/{message}":    here,
	"PATCH /messages/{message}":  here,
	"DELETE /messages/{message}": here,
	"GET /approvals":             here,
	"POST /approvals/{number}":   here,
	"GET /questions":             here,
	"POST /questions/{number}":   here,
	"POST /setup":                here,
	"POST /btw":                  here,
	"POST /stop":                 here,
	"POST /pause":                here,
	"POST /continue":             here,
	"POST /continue-later":       here,
	"GET /config":                thereIfLinked,

	"GET /move":         here,
	"POST /move":        here,
	"POST /move/cancel": here,
	"POST /take-over":   here,
	"POST /ide":         here,

	"GET /files/names":     there,
	"GET /files/search":    there,
	"GET /files/roots":     there,
	"GET /files/folder":    there,
	"GET /files/content":   there,
	"GET /files/bytes":     there,
	"POST /files/content":  there,
	"POST /files/rename":   there,
	"POST /files/delete":   there,
	"POST /terminals":      there,
	"POST /commit":         there,
	"POST /commit-message": there,
	"GET /scripts":         here,
	"POST /scripts/start":  here,
	"POST /scripts/stop":   here,

	"GET /changes":               onCopy,
	"GET /patch":                 onCopy,
	"GET /content":               onCopy,
	"GET /review":                onCopy,
	"POST /viewed":               onCopy,
	"POST /comments":             onCopy,
	"PATCH /comments/{comment}":  onCopy,
	"DELETE /comments/{comment}": onCopy,
	"POST /comments/send":        onCopy,
	"GET /evidence":              onCopy,
	"GET /apply":                 onCopy,
	"POST /apply":                onCopy,
	"POST /resolve":              onCopy,
	"POST /revert":               onCopy,
	"GET /update":                onCopy,
	"POST /update":               onCopy,
	"GET /rewind":                onCopy,
	"POST /rewind":               onCopy,
	"GET /promote":               onCopy,
	"POST /promote":              onCopy,
	"POST /demote":               onCopy,
	"GET /conflicts":             onCopy,
	"POST /conflicts/tell":       onCopy,
	"GET /best-of":               onCopy,
	"GET /comparison":            onCopy,
	"GET /comparison/patch":      onCopy,
	"POST /pick":                 onCopy,
	"GET /checks":                onCopy,
	"POST /checks/run":           onCopy,
	"POST /checks/stop":          onCopy,
	"POST /checks/fix":           onCopy,
	"GET /checks/{check}/output": onCopy,

	"POST /discard":  withParent,
	"POST /restore":  withParent,
	"GET /merge":     withParent,
	"POST /merge":    withParent,
	"POST /catch-up": withParent,

	"GET /subagents":          here,
	"POST /subagents":         here,
	"GET /subagent-hosts":     here,
	"POST /subagent-hosts":    here,
	"GET /tasks":              here,
	"POST /tasks":             here,
	"GET /definition":         there,
	"GET /plan":               here,
	"POST /plan":              here,
	"POST /plan/validate":     here,
	"DELETE /plan":            there,
	"POST /plan/build":        thereToWork,
	"POST /plan/start":        thereToWork,
	"POST /plan/stop":         there,
	"POST /plan/steps/{step}": there,
	"POST /multitask":         thereToWork,
	"POST /multitask/queue":   thereToWork,

	"GET /pull-requests":            onCopy,
	"GET /pull-requests/log":        onCopy,
	"POST /push":                    onCopy,
	"POST /pull-requests":           onCopy,
	"POST /pull-requests/draft":     onCopy,
	"POST /pull-requests/reply":     onCopy,
	"POST /pull-requests/ready":     onCopy,
	"POST /pull-requests/merge":     onCopy,
	"POST /pull-requests/bring":     onCopy,
	"POST /pull-requests/policy":    here,
	"POST /autopilot":               onCopy,
	"POST /autopilot/stop":          here,
	"POST /pull-requests/fix":       onCopy,
	"GET /artifacts":                here,
	"GET /pull-requests/artifacts":  onCopy,
	"POST /pull-requests/artifacts": onCopy,

	"GET /desktop":                 here,
	"GET /desktop/socket":          here,
	"POST /desktop":                there,
	"POST /desktop/stop":           here,
	"POST /desktop/screenshot":     there,
	"POST /desktop/recording":      there,
	"POST /desktop/recording/stop": there,
}
