package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/lexical"
)

func (inv *invocation) commentCommand() *cobra.Command {
	return parent("comment", "Comment on an agent's changes, and send it the comments as one message",
		inv.addCommentCommand(), inv.listCommentsCommand(),
		inv.command("edit ID COMMENT TEXT", "Replace the text of a comment that has not been sent", cobra.ExactArgs(3),
			func(ctx context.Context, c *client.Client, args []string) error {
				text, err := inv.readText(args[2])
				if err == nil {
					err = c.UpdateComment(ctx, args[0], args[1], text)
				}
				if err != nil {
					return err
				}
				return inv.listComments(ctx, c, args[0], false)
			}),
		inv.command("remove ID COMMENT", "Remove a comment", cobra.ExactArgs(2),
			func(ctx context.Context, c *client.Client, args []string) error {
				if err := c.RemoveComment(ctx, args[0], args[1]); err != nil {
					return err
				}
				return inv.listComments(ctx, c, args[0], false)
			}),
		inv.sendCommentsCommand())
}

var commentedLines = regexp.MustCompile(`(?s)^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

func (inv *invocation) addCommentCommand() *cobra.Command {
	var scope scopeFlags
	var old bool
	cmd := inv.command("add ID PATH[:LINE[-LINE]] TEXT", "Comment on a line, a range of lines or a whole file", cobra.MatchAll(cobra.ExactArgs(3), scope.checkScope),
		func(ctx context.Context, c *client.Client, args []string) (err error) {
			request := api.AddComment{Path: pathForDaemon(args[1])}
			if place := commentedLines.FindStringSubmatch(args[1]); place != nil {
				request.Path = pathForDaemon(place[1])
				request.EndLine, _ = strconv.Atoi(cmp.Or(place[3], place[2]))
				request.Line, _ = strconv.Atoi(place[2])
			}
			if old {
				request.Side = api.DiffOld
			}
			if request.Text, err = inv.readText(args[2]); err != nil {
				return err
			}
			changes, err := scope.changes(ctx, c, args[0])
			if err != nil {
				return err
			}
			request.Ranges = changes.Ranges
			comment, err := c.AddComment(ctx, args[0], request)
			if err != nil {
				return err
			}
			inv.note("Send it, with any others, by `spinney comment send %s`.", args[0])
			return inv.result(comment, func() { inv.printComment(comment, len(changes.Ranges) > 1) })
		})
	scope.addScope(cmd)
	cmd.Flags().BoolVar(&old, "old", false, "count the lines on the old side, to comment on what was removed")
	return cmd
}

func (inv *invocation) listCommentsCommand() *cobra.Command {
	var all bool
	cmd := inv.command("list ID", "List the comments that have not been sent, at the lines they are on now", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			return inv.listComments(ctx, c, args[0], all)
		})
	cmd.Flags().BoolVar(&all, "all", false, "also list those that were sent")
	return cmd
}

func (inv *invocation) listComments(ctx context.Context, c *client.Client, id string, all bool) error {
	review, err := c.Review(ctx, id)
	if err != nil {
		return err
	}
	comments := slices.DeleteFunc(review.Comments, func(comment api.Comment) bool { return comment.SentAt != nil && !all })
	return inv.result(comments, func() {
		if len(comments) == 0 {
			inv.note("No comment waits to be sent.")
		}
		severalRoots := slices.ContainsFunc(comments, func(comment api.Comment) bool { return comment.Root != comments[0].Root })
		for _, comment := range comments {
			inv.printComment(comment, severalRoots)
		}
	})
}

func (inv *invocation) printComment(comment api.Comment, severalRoots bool) {
	place := comment.Path
	if comment.Line > 0 {
		place += fmt.Sprint(":", comment.Line)
	}
	if comment.EndLine > comment.Line {
		place += fmt.Sprint("-", comment.EndLine)
	}
	place = nameInRoot(comment.Root, place, severalRoots)
	if comment.Side == api.DiffOld {
		place += " (old side)"
	}
	if comment.Outdated {
		place += " (outdated)"
	}
	if comment.SentAt != nil {
		place += " (sent)"
	}
	inv.printf("%s  %s\n", comment.ID, place)
	if comment.Line > 0 {
		inv.printf("%s\n", indent(comment.Quote, "  | "))
	}
	inv.printf("%s\n", indent(comment.Text, "  "))
}

func (inv *invocation) sendCommentsCommand() *cobra.Command {
	var text string
	cmd := inv.turnCommand("send ID [COMMENT...]", "Send the comments, or only those, as one message, and wait", cobra.MinimumNArgs(1),
		func(ctx context.Context, c *client.Client, args []string) (api.AgentState, error) {
			sent, err := c.SendComments(ctx, args[0], api.SendComments{Comments: args[1:], Text: text})
			if sent.Queued {
				inv.note("Queued %s.", lexical.Count(sent.Sent, "comment"))
			} else if err == nil {
				inv.note("Sent %s.", lexical.Count(sent.Sent, "comment"))
			}
			return sent.AgentState, err
		})
	cmd.Flags().StringVarP(&text, "message", "m", "", "`text` to go before the comments")
	return cmd
}
