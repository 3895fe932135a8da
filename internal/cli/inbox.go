package cli

import "github.com/spf13/cobra"

func (inv *invocation) inboxCommands() []*cobra.Command { return nil }
