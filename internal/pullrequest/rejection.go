package pullrequest

import (
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/lexical"
)

var (
	printedLink = lexical.Lazy(`(?m)^remote:.*?(https?://[^\s'"<>\x00-\x1f]+)`)
	openingLink = lexical.Lazy(`(?i)pull|merge[_-]?request|compare|/c/|review`)
)

// rejections are tried in order, against what git printed in lower case. Each message takes the remote's name.
var rejections = []struct {
	// answered means that the remote judged the branch. Otherwise a sign could as well come from a local hook's own output.
	answered bool
	signs    []string
	code     api.Code
	message  string
}{
	{true, []string{"[rejected] (fetch first)", "[rejected] (non-fast-forward)", "incorrect old value", "but expected"}, api.CodePushRejected,
		"The branch on %s has commits that the agent lacks, and Spinney never pushes over them. Pull them in, and push again."},
	{true, []string{"protected branch", "gh006", "gh013: repository rule", "branch is protected", "is protected from"}, api.CodeBranchProtected,
		"A rule on %s protects that branch. Read git's output for the rule. Rename the agent's branch, or push to a fork."},
	{true, []string{"without `workflow` scope", "without `workflows` permission"}, api.CodeForgeScope,
		"%s takes changes to its workflows only from a token that may change them. Give the token the workflow scope, and push again."},
	{true, []string{"shallow update not allowed"}, api.CodePushRejected,
		"%s lacks history that this shallow clone lacks too. Run \"git fetch --unshallow\", and push again."},
	{true, []string{"[remote rejected]", "[remote failure]"}, api.CodePushRejected,
		"%s refused the push. Put right what git's output names, and push again."},
	{false, []string{"error: failed to push some refs"}, api.CodePushRejected,
		"The repository's pre-push hook refused, so nothing was sent to %s. Put right what its output names, or push without hooks."},
	{false, []string{"couldn't find remote ref"}, api.CodeBranchDeleted, "%s does not have that branch."},
	{false, []string{"authentication failed", "could not read username", "could not read password", "permission denied (", "returned error: 401", "host key verification failed"}, api.CodeForgeLogin,
		"Git could not sign in to %s. Sign in under Settings > Forges, or make \"git fetch\" work in the repository without a prompt."},
	{false, []string{"returned error: 429"}, api.CodeForgeRateLimit, "%s is limiting requests. Try again in a few minutes."},
	{false, []string{"returned error: 403", "permission to ", "not allowed to push", "permission denied for writing", "write access to repository not granted"}, api.CodeForgeScope,
		"You may not push to %s. Push to a fork, or use a token that may write to it."},
	{false, []string{"repository not found", "' not found", "does not appear to be a git repository"}, api.CodeForgeFailed,
		"There is no repository at %s, or you may not see it. Check the address with \"git remote -v\"."},
	{false, []string{
		"could not resolve", "failed to connect", "couldn't connect", "connection refused", "timed out", "network is unreachable", "no route to host", "connection reset",
		"connection closed", "empty reply", "operation too slow", "returned error: 5", "hung up unexpectedly", "cannot run ssh", "ssh: not found", "unable to access",
	}, api.CodeForgeUnreachable, "Git could not reach %s. Check the connection, and try again."},
}

// explain says why git failed with a remote.
func explain(remote Remote, output string) error {
	text := strings.ToLower(output)
	answered := strings.Contains("\n"+text, "\n!\t")
	if strings.Contains(text, "hung up unexpectedly") || strings.Contains(text, "rpc failed") { // git adds that it failed to push, as it does for a hook
		text = strings.ReplaceAll(text, "error: failed to push some refs", "")
	}
	for _, r := range rejections {
		if (answered || !r.answered) && slices.ContainsFunc(r.signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			return withOutput(api.Errorf(r.code, r.message, remote), output)
		}
	}
	return withOutput(api.Errorf(api.CodeGitFailed, "Git failed with %s. Its output says why.", remote), output)
}

func withOutput(err *api.Error, output string) error {
	err.Output = output
	return err
}

// linkIn returns the link that a remote printed at a push: one that looks like a pull request's, or else the first.
func linkIn(output string) (link string) {
	for _, found := range printedLink().FindAllStringSubmatch(output, -1) {
		address := withoutCredentials(strings.TrimRight(found[1], ".,)"))
		if openingLink().MatchString(address) {
			return address
		} else if link == "" {
			link = address
		}
	}
	return link
}
