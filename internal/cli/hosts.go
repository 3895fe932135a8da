package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/backend/client"
)

func (inv *invocation) hostCommands() []*cobra.Command {
	return []*cobra.Command{parent("host", "Add and test the SSH machines and clusters that agents can run on",
		inv.addHostCommand(),
		inv.command("list", "List the hosts, without contacting them", cobra.NoArgs, inv.listHosts),
		inv.checkHostCommand(), inv.removeHostCommand(),
		inv.command("default NAME", "Make a host the default cloud", cobra.ExactArgs(1), inv.chooseCloud),
		inv.command("install NAME HARNESS", "Install a harness on an SSH host", cobra.ExactArgs(2), inv.installOnHost),
		inv.command("login NAME HARNESS", "Run a harness's own login on an SSH host, in this terminal", cobra.ExactArgs(2), inv.openOnHost),
		inv.command("shell NAME", "Open a shell on an SSH host, in this terminal", cobra.ExactArgs(1), inv.openOnHost),
		inv.hostSecretCommand(), inv.hostServerCommand())}
}

// beforeDash is cobra.RangeArgs for the arguments before any "--".
func beforeDash(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		own, _ := splitAtDash(cmd, args)
		return cobra.RangeArgs(least, most)(cmd, own)
	}
}

func splitAtDash(cmd *cobra.Command, args []string) (own, rest []string) {
	if at := cmd.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func (inv *invocation) addHostCommand() *cobra.Command {
	var added api.AddHost
	var cluster api.KubernetesSpec
	var inCluster, unchecked bool
	var request api.CheckHost
	var cmd *cobra.Command
	cmd = inv.command("add NAME [USER@MACHINE] [-- SSH-OPTIONS]", "Add a host, set it up and test it", beforeDash(1, 2),
		func(ctx context.Context, c *client.Client, args []string) error {
			own, sshArgs := splitAtDash(cmd, args)
			if len(own) == 2 && added.Spec.SSH != "" {
				return api.Errorf(api.CodeInvalid, "Give the destination once: as an argument, or with --ssh.")
			} else if len(own) == 2 {
				added.Spec.SSH = own[1]
			}
			added.Name, added.Spec.SSHArgs = own[0], append(added.Spec.SSHArgs, sshArgs...)
			if inCluster || slices.ContainsFunc([]string{"context", "namespace", "image", "image-pull-policy", "storage", "storage-class", "runtime-class"}, cmd.Flags().Changed) {
				added.Spec.Kubernetes = &cluster
			} else {
				added.Spec.SSH = cmp.Or(added.Spec.SSH, added.Name)
			}
			host, err := c.AddHost(ctx, added)
			if err != nil || unchecked {
				return inv.printHost(host, err)
			}
			return inv.setUpHost(ctx, c, host.Name, request)
		})
	cmd.Long = "Add a host, set it up and test it. Without a destination, NAME is one that your ssh config knows. " +
		"It exits 0 once the host has been reached, whatever it still lacks. One that cannot be reached stays in the settings: add it again to correct it."
	cmd.Example = "  spinney host add box me@box.example.org --default\n  spinney host add lab me@10.0.0.7 -- -p 2222 -i ~/.ssh/lab\n  spinney host add cloud --kubernetes --context dev --namespace agents"
	flags := cmd.Flags()
	flags.BoolVar(&added.DefaultCloud, "default", false, "make it the default cloud")
	flags.StringVar(&added.Spec.SSH, "ssh", "", "ssh's `destination`, in place of the second argument")
	flags.StringArrayVar(&added.Spec.SSHArgs, "ssh-arg", nil, "one more `argument` for ssh; repeat it, or put them after --")
	flags.StringVar(&added.Spec.Home, "home", "", "Spinney's `folder` there; default: ~/.spinney")
	flags.BoolVar(&inCluster, "kubernetes", false, "a cluster that kubectl reaches; any of the next seven flags says so too")
	flags.StringVar(&cluster.Context, "context", "", "kubectl's context; default: its current one")
	flags.StringVar(&cluster.Namespace, "namespace", "", "the pods' namespace; default: the context's")
	flags.StringVar(&cluster.Image, "image", "", "the pods' image, which needs git and a shell")
	flags.StringVar(&cluster.ImagePullPolicy, "image-pull-policy", "", "Always, IfNotPresent or Never")
	flags.StringVar(&cluster.Storage, "storage", "", "the `size` of each agent's volume, such as 10Gi")
	flags.StringVar(&cluster.StorageClass, "storage-class", "", "the volumes' storage class")
	flags.StringVar(&cluster.RuntimeClassName, "runtime-class", "", "the pods' runtime class, for a VM for each agent")
	flags.StringArrayVar(&added.Spec.Secrets, "secret", nil, "the `name` of a variable that may be sent there; repeat it for more")
	flags.StringVar(&request.Harness, "harness", "", "the harness to test it for; default: the default harness")
	flags.BoolVar(&unchecked, "no-check", false, "only write it into the settings")
	return cmd
}

func (inv *invocation) setUpHost(ctx context.Context, c *client.Client, name string, request api.CheckHost) error {
	check, err := inv.checkHost(ctx, c, name, request)
	if err != nil {
		return err
	}
	list, err := c.Hosts(ctx)
	at := slices.IndexFunc(list.Hosts, func(h api.Host) bool { return h.Name == name })
	if err != nil || at < 0 {
		return cmp.Or(err, errors.New("the host was removed while it was being tested"))
	}
	outcome := struct {
		api.Host
		Check api.HostCheck `json:"check"`
	}{list.Hosts[at], check}
	if err := inv.result(outcome, func() { inv.printCheck(check) }); err != nil || check.Reached {
		return err
	}
	return exitError{exitFailed, fmt.Sprintf("%s\nIt is in the settings. Add it again to correct it, or run `spinney host remove %s`.", inv.verdict(check), name)}
}

func (inv *invocation) checkHostCommand() *cobra.Command {
	var request api.CheckHost
	cmd := inv.command("check NAME", "Say what a host lacks for an agent, and how to mend that; exits 1 if anything is missing", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			check, err := inv.checkHost(ctx, c, args[0], request)
			if err == nil {
				err = inv.result(check, func() { inv.printCheck(check) })
			}
			if err == nil && !check.OK {
				return exitError{exitFailed, inv.verdict(check)}
			}
			return err
		})
	cmd.Flags().StringVar(&request.Harness, "harness", "", "the harness to test it for; default: the default harness")
	cmd.Flags().StringVar(&request.Model, "model", "", "the built-in harness's model to test it for")
	return cmd
}

func (inv *invocation) checkHost(ctx context.Context, c *client.Client, name string, request api.CheckHost) (api.HostCheck, error) {
	defer inv.attendHost(ctx, c, name)()
	return c.CheckHost(ctx, name, request)
}

// verdict names what failed. With --json it gives the causes too, since nothing else on stderr does.
func (inv *invocation) verdict(check api.HostCheck) string {
	text := check.Host + " is not ready for " + check.Harness + "."
	if !check.Reached {
		text = check.Host + " could not be set up."
	}
	for _, finding := range check.Findings {
		if inv.json && finding.Level == api.LevelError {
			text += " " + finding.Detail
		}
	}
	return text
}

func (inv *invocation) printCheck(check api.HostCheck) {
	marks := map[api.Level]string{api.LevelInfo: "ok", api.LevelWarning: "warning", api.LevelError: "error"}
	for _, finding := range check.Findings {
		output := strings.TrimSpace(finding.Output)
		if output != "" {
			output = indent(output, "| ")
		}
		inv.printEntry(marks[finding.Level], finding.Name+": "+finding.Detail, finding.Fix, output)
	}
	if check.OK {
		inv.note("%s is ready. Try: spinney run --host %[1]s --harness %s PROMPT", check.Host, check.Harness)
	}
}

// attendHost answers ssh, and shows what is being done on a host, until the function that it returns is called.
// Without a terminal it lists nothing, since a prompt that was listed waits for an answer.
func (inv *invocation) attendHost(ctx context.Context, c *client.Client, name string) (stop func()) {
	if !inv.mayAsk() {
		return func() {}
	}
	stopAnswering := inv.answerSSH(ctx, c)
	ctx, cancel := context.WithCancel(ctx)
	before, _ := c.Hosts(ctx) // if that fails, so does the command
	done := make(chan struct{})
	go func() {
		defer close(done)
		shown := ""
		for event, err := range c.Events(ctx, client.EventQuery{After: before.Cursor, Follow: true}) {
			if err != nil || event.Kind != api.EventHostsUpdated {
				continue
			}
			list, _ := c.Hosts(ctx)
			for _, h := range list.Hosts {
				// A line that only counts on is left out.
				step, _, _ := strings.Cut(h.Activity, ":")
				if (h.Name == name || name == api.HostCloud && h.DefaultCloud) && step != "" && step != shown && len(list.Prompts) == 0 {
					shown = step
					inv.note("%s", step)
				}
			}
		}
	}()
	return func() {
		stopAnswering()
		cancel()
		<-done
	}
}

func (inv *invocation) listHosts(ctx context.Context, c *client.Client, _ []string) error {
	if current, err := c.Settings(ctx); err != nil {
		return err
	} else if current.Error != nil { // the list would be of the last good ones
		return current.Error
	}
	list, err := c.Hosts(ctx)
	if err != nil {
		return err
	}
	return inv.result(list.Hosts, func() { inv.printHosts(list.Hosts...) })
}

func (inv *invocation) printHost(host api.Host, err error) error {
	if err != nil {
		return err
	}
	return inv.result(host, func() { inv.printHosts(host) })
}

func (inv *invocation) printHosts(hosts ...api.Host) {
	if len(hosts) == 0 {
		inv.note("There is no host yet. Any machine that you can reach with ssh will do: spinney host add NAME USER@MACHINE")
		return
	}
	rows := [][]string{{"HOST", "KIND", "ADDRESS", "LINK", "AGENTS", "SECRETS", "MCP SERVERS"}}
	for _, h := range hosts {
		name, address := h.Name, h.Spec.SSH
		if h.DefaultCloud {
			name += " (default cloud)"
		}
		if k := h.Spec.Kubernetes; k != nil {
			address = cmp.Or(k.Context, "current context") + ", " + cmp.Or(k.Namespace, "its namespace")
		}
		rows = append(rows, []string{
			name, string(h.Kind), address, string(h.Link), strconv.Itoa(h.Agents), cmp.Or(strings.Join(h.Spec.Secrets, ", "), "-"), cmp.Or(strings.Join(h.MCPServers, ", "), "-"),
		})
	}
	inv.table(rows)
	for _, h := range hosts {
		if h.Error != nil {
			inv.note("%s: %s", h.Name, h.Error.Message)
		}
	}
}

func (inv *invocation) chooseCloud(ctx context.Context, c *client.Client, args []string) error {
	return inv.printHost(c.UpdateHost(ctx, args[0], api.UpdateHost{DefaultCloud: true}))
}

func (inv *invocation) removeHostCommand() *cobra.Command {
	var force bool
	cmd := inv.command("remove NAME", "Take back what a host was given, and remove it from the settings", cobra.ExactArgs(1),
		func(ctx context.Context, c *client.Client, args []string) error {
			defer inv.answerSSH(ctx, c)()
			list, err := c.RemoveHost(ctx, args[0], force)
			if api.HasCode(err, api.CodeRefused) && !force {
				return exitError{exitRefused, "spinney: " + describeError(api.AsError(err)) + "\nTo force it, add --force."}
			} else if err != nil {
				return err
			}
			return inv.result(list.Hosts, func() { inv.printf("Removed %s.\n", args[0]) })
		})
	cmd.Flags().BoolVar(&force, "force", false, "even if it has agents, or keeps its secrets because it cannot be reached")
	return cmd
}
