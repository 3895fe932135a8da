package cli

import "github.com/spf13/cobra"

func (inv *invocation) fileCommands() []*cobra.Command { return nil }
