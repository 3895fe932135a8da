package origin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/pullrequest"
)

func TestARefIsANumberALinkOrAName(t *testing.T) {
	const shop = "git.example.com/team/shop"
	for _, c := range []struct {
		kind api.OriginKind
		text string
		want ref
	}{
		{api.OriginPullRequest, " #7 ", ref{number: 7}},
		{api.OriginPullRequest, "https://" + shop + "/pull/7/files?w=1#diff", ref{number: 7, page: shop}},
		{api.OriginPullRequest, "http://example.com:3000/git/team/shop/pulls/7.diff", ref{number: 7, page: "example.com:3000/git/team/shop"}},
		{api.OriginIssue, "https://" + shop + "/issues/3#issuecomment-9", ref{number: 3, page: shop}},
		{api.OriginBranch, "https://" + shop + "/tree/fix/issues/3", ref{branch: "fix/issues/3", page: shop}},
		{api.OriginBranch, "https://" + shop + "/src/branch/caf%C3%A9/", ref{branch: "café", page: shop}},
		{api.OriginBranch, "refs/heads/-x", ref{branch: "-x"}},
		{api.OriginPullRequest, "0", ref{}},
		{api.OriginPullRequest, "-1", ref{}},
		{api.OriginIssue, "99999999999", ref{}},
		{api.OriginIssue, "https://" + shop + "/pull/7", ref{}},
		{api.OriginPullRequest, "file://" + shop + "/pull/7", ref{}},
		{"commit", "7", ref{}},
	} {
		got, err := parseRef(c.kind, c.text)
		assert.Equal(t, c.want, got, c.text)
		assert.Equal(t, c.want == ref{}, api.HasCode(err, api.CodeInvalid), c.text)
	}
}

func TestALinkChoosesItsRootAndNoOtherForges(t *testing.T) {
	on := func(name string) source {
		remote := pullrequest.Remote{Repository: &api.Repository{Forge: "https://git.example.com", Name: name}}
		return source{root: "/" + name, Remotes: pullrequest.Remotes{Base: remote, Push: remote}}
	}
	sources := []source{on("team/shop"), on("team/lib")}
	chosen, err := ref{number: 1, page: "git.example.com/Team/LIB"}.among(sources)
	require.NoError(t, err)
	assert.Equal(t, "/team/lib", chosen.root)
	_, err = ref{number: 1, page: "other.example.com/team/lib"}.among(sources)
	assert.ErrorContains(t, err, "git.example.com/team/shop and git.example.com/team/lib")
}

func TestALongIssueKeepsItsNewestComments(t *testing.T) {
	var comments []api.ForgeComment
	for i := range 10 {
		comments = append(comments, api.ForgeComment{Author: "stranger", Body: fmt.Sprint("Comment ", i, strings.Repeat("é", maxCommentBytes))})
	}
	told := newestComments(comments)
	assert.Equal(t, "Left out for length: the first 7 comments.", told[0])
	assert.Contains(t, told[len(told)-1], "cut short, by \"stranger\":\n```text\nComment 9")
	assert.Less(t, len(strings.Join(told, "")), maxCommentsBytes)
}
