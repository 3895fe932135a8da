package cli

import "github.com/spf13/cobra"

func (inv *invocation) subagentCommands() []*cobra.Command { return nil }
