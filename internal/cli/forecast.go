package cli

import "github.com/spf13/cobra"

func (inv *invocation) forecastCommands() []*cobra.Command { return nil }
