package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/client"
	"github.com/spinney-app/spinney/internal/host"
)

func (inv *invocation) dialCommand() *cobra.Command {
	var install string
	var supervised bool
	cmd := &cobra.Command{
		Use: "dial", Short: "Serve another machine's link to this one's daemon on stdin and stdout", Args: cobra.NoArgs, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := client.Home()
			if err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			if install != "" {
				return host.Install(home, self, install)
			}
			opts := client.Options{Home: home}
			if !supervised {
				opts.Executable = self
			}
			return host.Dial(cmd.Context(), opts, struct {
				io.Reader
				io.WriteCloser
			}{os.Stdin, os.Stdout})
		},
	}
	cmd.Flags().StringVar(&install, "install", "", "only check that this upload has the `ID`, and put it in place")
	cmd.Flags().BoolVar(&supervised, "supervised", false, "wait for the daemon, which something else starts")
	return cmd
}
