package cli

import "github.com/spf13/cobra"

func (inv *invocation) hostCommands() []*cobra.Command { return nil } // UNWRITTEN
