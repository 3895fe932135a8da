package cli

import "github.com/spf13/cobra"

func (inv *invocation) historyCommands() []*cobra.Command { return nil }
