package cli

import "github.com/spf13/cobra"

func (inv *invocation) evidenceCommands() []*cobra.Command { return nil }
