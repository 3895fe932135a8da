package cli

import "github.com/spf13/cobra"

func (inv *invocation) checkCommands() []*cobra.Command { return nil }
