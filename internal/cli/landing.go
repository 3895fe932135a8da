package cli

import "github.com/spf13/cobra"

func (inv *invocation) landingCommands() []*cobra.Command { return nil }
