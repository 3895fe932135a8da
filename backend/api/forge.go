package api

import "time"

// ForgeKind says which API a forge speaks.
type ForgeKind string

// The kinds of forge.
const (
	ForgeGitHub ForgeKind = "github" // github.com and GitHub Enterprise
	ForgeGitea  ForgeKind = "gitea"  // Gitea and Forgejo
)

// The errors of forges.
const (
	CodeUnknownForge      Code = "unknown_forge"
	CodeForgeLogin        Code = "forge_login"         // no token, or one that has expired
	CodeForgeTokenMissing Code = "forge_token_missing" // a host was not sent the token
	CodeForgeScope        Code = "forge_scope"         // the token or its user may not do that
	CodeForgeRateLimit    Code = "forge_rate_limit"
	CodeForgeUnreachable  Code = "forge_unreachable"
	CodeForgeFailed       Code = "forge_failed"
	CodePushRejected      Code = "push_rejected" // the remote's branch has other commits, or a hook refused
	CodeBranchProtected   Code = "branch_protected"
	CodeBranchDeleted     Code = "branch_deleted"
)

// Forge is a server of pull requests that the settings name, or that a workspace's remote is on.
type Forge struct {
	URL      string    `json:"url" doc:"Where its web pages start, with no slash at the end."`
	Kind     ForgeKind `json:"kind" enum:"github,gitea"`
	Token    string    `json:"token,omitempty" enum:"environment,gh,keyring,file" doc:"Where its token comes from. Absent if it has none."`
	TokenEnv string    `json:"tokenEnv,omitempty" doc:"The variable that is read for its token."`
	SSHHost  string    `json:"sshHost,omitempty" doc:"The machine that its ssh addresses name, where that is not its web host."`
	Secret   string    `json:"secret" doc:"The name under which its token is sent to a host."`
	Saved    bool      `json:"saved,omitempty" doc:"It is in the settings."`
	User     string    `json:"user,omitempty" doc:"Whose the token is, once the forge has said."`
	Error    *Error    `json:"error,omitempty" doc:"Why it did not say."`
}

// ForgeList holds the forges that are known.
type ForgeList struct {
	Forges []Forge `json:"forges"`
}

// ForgeRef names a forge.
type ForgeRef struct {
	URL string `json:"url"`
}

// SaveForge adds a forge to the settings, or changes one. What is left out stays as it is.
type SaveForge struct {
	URL      string    `json:"url"`
	Kind     ForgeKind `json:"kind,omitempty" enum:"github,gitea" doc:"By default, the forge is asked."`
	Token    string    `json:"token,omitempty" doc:"It is tried, and then kept in the keyring."`
	TokenEnv string    `json:"tokenEnv,omitempty" doc:"The variable to read for its token."`
	SSHHost  string    `json:"sshHost,omitempty"`
}

// Repository is one on a forge.
type Repository struct {
	Forge string `json:"forge" doc:"The forge's URL."`
	Name  string `json:"name" doc:"OWNER/NAME."`
}

// OriginKind says what on a forge an agent starts from.
type OriginKind string

// The things that an agent can start from.
const (
	OriginPullRequest OriginKind = "pull_request"
	OriginBranch      OriginKind = "branch"
	OriginIssue       OriginKind = "issue"
)

// Origin is a pull request, a branch or an issue to start from.
type Origin struct {
	Kind OriginKind `json:"kind" enum:"pull_request,branch,issue"`
	Ref  string     `json:"ref" doc:"A number, a link or a branch's name."`
	Root string     `json:"root,omitempty" doc:"By default, the one that a link is about, or else the first."`
}

// Upstream is the remote's branch that one of an agent's roots is pushed to, whatever its own is called.
type Upstream struct {
	Root   string `json:"root"`
	Branch string `json:"branch"`
}

// UpstreamOf returns the remote's branch that a root started from, if any.
func (a Agent) UpstreamOf(root string) string {
	if a.Upstream == nil || a.Upstream.Root != root {
		return ""
	}
	return a.Upstream.Branch
}

// OriginChoice is an origin as a list shows it.
type OriginChoice struct {
	Origin
	Title     string     `json:"title"`
	Author    string     `json:"author,omitempty"`
	URL       string     `json:"url,omitempty"`
	Draft     bool       `json:"draft,omitempty"`
	UpdatedAt *time.Time `json:"updatedAt,omitempty"`
}

// OriginList holds what an agent could start from, most recently changed first.
type OriginList struct {
	Origins []OriginChoice `json:"origins"`
	Error   *Error         `json:"error,omitempty" doc:"Why some are missing."`
}
