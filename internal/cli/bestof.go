package cli

import "github.com/spf13/cobra"

func (inv *invocation) bestOfCommands() []*cobra.Command { return nil }
