package cli

import "github.com/spf13/cobra"

func (inv *invocation) planCommands() []*cobra.Command { return nil }
