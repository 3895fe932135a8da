package cli

import "github.com/spf13/cobra"

func (inv *invocation) scriptCommands() []*cobra.Command { return nil }
