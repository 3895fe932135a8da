package cli

import "github.com/spf13/cobra"

func (inv *invocation) terminalCommands() []*cobra.Command { return nil }
