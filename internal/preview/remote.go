package preview

import (
	"context"
	"net"
	"net/http"
	"slices"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host/link"
	"github.com/spinney-app/spinney/internal/repoconfig"
	"github.com/spinney-app/spinney/internal/setup"
	"github.com/spinney-app/spinney/internal/workspace"
)

// Bounds on what another daemon says of its scripts.
const maxScripts, maxLineRunes = 200, 1000

// Sites reaches the daemons that run agents on other hosts.
type Sites interface {
	// Reach returns nil if the agent's daemon can be asked without waking it.
	Reach(ctx context.Context, agent api.Agent) error
	// Call makes a request of the agent's daemon, with roots as this one names them. It wakes a pod.
	Call(ctx context.Context, agent api.Agent, method, path string, body, answer any) error
	// DialPort connects to a loopback port of the agent's machine.
	DialPort(ctx context.Context, agent api.Agent, port int) (net.Conn, error)
}

func scriptsPath(agent api.Agent) string { return "/v1/agents/" + agent.ID + "/scripts" }

// copiedScripts are those of a remote agent's copies.
func copiedScripts(agent api.Agent) ([]setup.Script, []string) {
	var copies []api.Checkout
	for _, checkout := range agent.Checkouts {
		if checkout.Copy != "" {
			copies = append(copies, checkout.Here())
		}
	}
	agent.Checkouts = copies
	return findScripts(agent)
}

// listRemote wakes no pod. While the host cannot be asked, the copy says which scripts there are.
func (r *Runs) listRemote(ctx context.Context, agent api.Agent) (list api.RunScripts, err error) {
	if agent.Discarded != nil {
		return api.RunScripts{Scripts: []api.RunScript{}}, nil
	}
	if err = r.opts.Sites.Reach(ctx, agent); err == nil {
		if list, err = r.askForList(ctx, agent); err == nil {
			r.tunnels.keepFor(agent, list)
			return list, nil
		}
	}
	copied, warnings := copiedScripts(agent)
	if asleep := agent.Remote.Link == api.LinkAsleep; !asleep && (len(copied) == 0 || !link.Lost(err)) {
		return list, err
	} else if !asleep {
		warnings = append(warnings, agent.Host+" cannot be reached, so it is not known which of these are running there.")
	}
	list = api.RunScripts{Warnings: warnings}
	list.Scripts, err = r.describe(ctx, "", copied)
	return list, err
}

func (r *Runs) askForList(ctx context.Context, agent api.Agent) (api.RunScripts, error) {
	var said api.RunScripts
	if err := r.opts.Sites.Call(ctx, agent, http.MethodGet, scriptsPath(agent), nil, &said); err != nil {
		return api.RunScripts{}, err
	}
	list := api.RunScripts{Scripts: []api.RunScript{}, Warnings: lines(said.Warnings)}
	copied, _ := copiedScripts(agent)
	here, err := r.describe(ctx, "", copied)
	for _, script := range said.Scripts[:min(len(said.Scripts), maxScripts)] {
		if !slices.ContainsFunc(agent.Checkouts, func(c api.Checkout) bool { return c.Root == script.Root }) {
			continue
		}
		script = r.believe(agent, script)
		script.Approved = script.Approved || slices.ContainsFunc(here, func(own api.RunScript) bool {
			return own.Approved && own.Root == script.Root && own.Digest == script.Digest
		})
		list.Scripts = append(list.Scripts, script)
	}
	return list, err
}

// believe makes a script as another daemon gave it fit for use here. Its digest is made afresh, so that
// an approval is always of the text that was shown, and each address leads to a tunnel or nowhere.
func (r *Runs) believe(agent api.Agent, script api.RunScript) api.RunScript {
	script.Digest = repoconfig.RunScript{Command: script.Command}.Digest()
	run := script.Run
	if run == nil {
		return script
	}
	run.Warnings, run.Reason = lines(run.Warnings), api.OneLine(run.Reason, maxLineRunes)
	for _, address := range []*string{&run.URL, &run.OtherURL} {
		if *address == "" {
			continue
		}
		var err error
		if *address, err = r.tunnels.open(agent, *address); err != nil {
			run.Warnings = append(run.Warnings, "Its page cannot be reached from this machine: "+err.Error()+".")
		}
	}
	switch run.State {
	case api.RunStarting, api.RunRunning, api.RunStopped:
	case api.RunExited:
		if run.ExitCode == nil {
			run.State = api.RunStopped
		}
	default:
		if run.State = api.RunServing; run.URL == "" {
			run.State = api.RunRunning
		}
	}
	return script
}

func lines(texts []string) (kept []string) {
	for _, text := range texts[:min(len(texts), maxScripts)] {
		kept = append(kept, api.OneLine(text, maxLineRunes))
	}
	return kept
}

// startRemote passes on an approval that was given here earlier, and keeps a new one here too.
func (r *Runs) startRemote(ctx context.Context, agent api.Agent, request api.StartScript) (api.RunScript, error) {
	list, err := r.askForList(ctx, agent)
	if err != nil {
		return api.RunScript{}, err
	}
	chosen, err := list.Find(request.ScriptRef)
	if err != nil {
		return chosen, err
	}
	shown := request.Approve
	if request.ScriptRef = (api.ScriptRef{Root: chosen.Root, Name: chosen.Name}); chosen.Approved {
		request.Approve = chosen.Digest
	}
	started, err := r.change(ctx, agent, "/start", request, chosen)
	if err != nil {
		return started, err
	}
	copied, _ := copiedScripts(agent)
	if i := slices.IndexFunc(copied, func(s setup.Script) bool { return s.Checkout.Root == chosen.Root && s.Digest() == shown }); i >= 0 {
		defer r.opts.Changed("")
		err = workspace.ApproveGrants(ctx, r.opts.Store, agent.Workspace, []repoconfig.Grant{copied[i].Grant()})
	}
	return started, err
}

func (r *Runs) stopRemote(ctx context.Context, agent api.Agent, ref api.ScriptRef) (api.RunScript, error) {
	ask := r.askForList
	if agent.Remote.Link == api.LinkAsleep { // nothing runs there, so it is not woken
		ask = r.listRemote
	}
	list, err := ask(ctx, agent)
	if err != nil {
		return api.RunScript{}, err
	}
	chosen, err := list.Find(ref)
	if err != nil || !chosen.Running() {
		return chosen, err
	}
	stopped, err := r.change(ctx, agent, "/stop", api.ScriptRef{Root: chosen.Root, Name: chosen.Name}, chosen)
	if err == nil {
		r.tunnels.keepFor(agent, api.RunScripts{Scripts: slices.DeleteFunc(list.Scripts, func(s api.RunScript) bool { return s.Run == chosen.Run })})
	}
	return stopped, err
}

// change has the agent's daemon start or stop a script, and returns that with its run.
func (r *Runs) change(ctx context.Context, agent api.Agent, action string, request any, script api.RunScript) (api.RunScript, error) {
	var said api.RunScript
	if err := r.opts.Sites.Call(ctx, agent, http.MethodPost, scriptsPath(agent)+action, request, &said); err != nil {
		return script, err
	}
	if said.Run == nil {
		return script, api.Errorf(api.CodeHostFailed, "The daemon on %s did not say what became of the script. List the scripts again.", agent.Host)
	}
	script.Run, script.Approved = said.Run, script.Approved || said.Approved
	return r.believe(agent, script), nil
}
