package fakegithub

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

func graphError(kind, message string) reply {
	return ok(object{"data": nil, "errors": []object{{"type": kind, "message": message}}})
}

func answerGraph(c *call) reply {
	body, _ := json.Marshal(c.body)
	request, _ := parseGraph(body) // it has been checked
	root := object{"repository": resolver(c.graphRepo)}
	if request.operation.Operation == ast.Mutation {
		root = object{"markPullRequestReadyForReview": resolver(c.markReady)}
	}
	data, err := request.pick(root, request.operation.SelectionSet)
	if refused, expected := errors.AsType[refusal](err); expected {
		return graphError(refused.kind, refused.message)
	}
	if err != nil {
		c.s.t.Errorf("fakegithub: a GraphQL query or its reply departs from GitHub's schema: %v", err)
		return graphError("INTERNAL", err.Error())
	}
	return ok(object{"data": data})
}

func whole(value any) int {
	n, _ := strconv.Atoi(fmt.Sprint(value))
	return n
}

func (c *call) graphRepo(arguments object) (any, error) {
	name := fmt.Sprint(arguments["owner"], "/", arguments["name"])
	repo := c.s.repo(name)
	if repo == nil || !c.sees(repo) {
		return nil, refusal{"NOT_FOUND", "Could not resolve to a Repository with the name '" + name + "'."}
	}
	return object{"pullRequest": resolver(func(arguments object) (any, error) {
		if pull := repo.pull(whole(arguments["number"])); pull != nil {
			return pull.graph(), nil
		}
		return nil, refusal{"NOT_FOUND", "Could not resolve to a PullRequest with that number."}
	})}, nil
}

func (c *call) markReady(arguments object) (any, error) {
	id := arguments["input"].(object)["pullRequestId"]
	for _, repo := range c.s.repos {
		for _, pull := range repo.pulls {
			switch {
			case pull.nodeID() != id || !c.sees(repo):
				continue
			case !c.changes(repo):
				return nil, refusal{"INSUFFICIENT_SCOPES", "Your token has not been granted the required scopes to execute this query."}
			case !pull.editableBy(c.user):
				return nil, refusal{"FORBIDDEN", c.user + " does not have the correct permissions to execute `MarkPullRequestReadyForReview`"}
			}
			pull.draft = false
			pull.touch()
			return object{"clientMutationId": nil, "pullRequest": pull.graph()}, nil
		}
	}
	return nil, refusal{"NOT_FOUND", "Could not resolve to a node with that ID."}
}

func (p *Pull) graph() object {
	s := p.repo.s
	return object{
		"id": p.nodeID(), "number": p.Number, "isDraft": p.draft, "reviewDecision": orNull(p.reviewDecision()),
		"reviews": resolver(func(arguments object) (any, error) {
			reviews := slices.DeleteFunc(slices.Clone(p.reviews), func(r review) bool { return arguments["author"] != nil && arguments["author"] != r.Author })
			return s.connection(each(reviews, func(r review) object { return object{"authorCanPushToRepository": p.repo.writableBy(r.Author)} }))(arguments)
		}),
		"reviewThreads": s.connection(each(p.threads, func(t *Thread) object {
			return object{
				"id": "PRRT_" + t.ID, "path": t.path, "isResolved": t.resolved, "isOutdated": t.outdated(),
				"comments": s.connection(each(t.comments, func(c comment) object {
					return object{"fullDatabaseId": fmt.Sprint(c.id), "body": c.Body}
				})),
			}
		})),
	}
}

// connection pages a list. Its cursors are places in it.
func (s *Server) connection(nodes []object) resolver {
	return func(arguments object) (any, error) {
		first := whole(arguments["first"])
		if first < 1 || first > 100 {
			return nil, errors.New("a connection needs `first`, from 1 to 100")
		}
		from := min(whole(arguments["after"]), len(nodes))
		to := min(from+min(first, s.pageSize), len(nodes))
		return object{
			"nodes": nodes[from:to], "totalCount": len(nodes),
			"pageInfo": object{"hasNextPage": to < len(nodes), "endCursor": strconv.Itoa(to)},
		}, nil
	}
}
