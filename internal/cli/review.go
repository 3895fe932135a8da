package cli

import "github.com/spf13/cobra"

func (inv *invocation) reviewCommands() []*cobra.Command { return nil }
