package cli

import "github.com/spf13/cobra"

func (inv *invocation) gatherCommands() []*cobra.Command { return nil }
