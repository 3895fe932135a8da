package api

import "time"

// HostCloud stands for the default cloud wherever a host is named, unless a host has that very name.
const HostCloud = "cloud"

// HostKind says how a host is reached.
type HostKind string

// The kinds of host.
const (
	HostSSH        HostKind = "ssh"
	HostKubernetes HostKind = "kubernetes"
)

// LinkState says whether another daemon can be heard.
type LinkState string

// The states of a link.
const (
	LinkIdle        LinkState = "idle" // nothing needs it
	LinkConnecting  LinkState = "connecting"
	LinkConnected   LinkState = "connected"
	LinkAsleep      LinkState = "asleep" // its pod is scaled to zero, and a message wakes it
	LinkUnreachable LinkState = "unreachable"
)

// The errors of hosts.
const (
	CodeHostUnreachable Code = "host_unreachable"
	CodeHostRefused     Code = "host_refused" // a key, a login or a permission
	CodeHostKeyChanged  Code = "host_key_changed"
	CodeHostFailed      Code = "host_failed" // it was reached, but cannot run the daemon or the agent
	CodeVersionMismatch Code = "version_mismatch"
	CodeNoCloud         Code = "no_cloud" // no host is the default cloud
)

// HostSpec is a host as settings.json defines it. It has either ssh or kubernetes.
type HostSpec struct {
	SSH        string          `json:"ssh,omitempty" doc:"What ssh is given as the destination."`
	SSHArgs    []string        `json:"sshArgs,omitempty"`
	Home       string          `json:"home,omitempty" doc:"Spinney's folder on an SSH host. By default, ~/.spinney."`
	Kubernetes *KubernetesSpec `json:"kubernetes,omitempty"`
	Secrets    []string        `json:"secrets,omitempty" doc:"The names of the secrets that may be sent there."`
}

// KubernetesSpec says where an agent's pod goes, and what it is made of.
type KubernetesSpec struct {
	Context          string     `json:"context,omitempty" doc:"By default, kubectl's current one."`
	Namespace        string     `json:"namespace,omitempty" doc:"By default, the context's."`
	Image            string     `json:"image,omitempty" doc:"Any that has git and a shell."`
	ImagePullPolicy  string     `json:"imagePullPolicy,omitempty" enum:"Always,IfNotPresent,Never"`
	ImagePullSecrets []string   `json:"imagePullSecrets,omitempty"`
	Resources        *Resources `json:"resources,omitempty"`
	Storage          string     `json:"storage,omitempty" doc:"The size of each agent's volume, such as 10Gi."`
	StorageClass     string     `json:"storageClass,omitempty"`
	RuntimeClassName string     `json:"runtimeClassName,omitempty"`
	IdleMinutes      *float64   `json:"idleMinutes,omitempty" doc:"How long an agent is idle before its pod is scaled to zero."`
	Egress           *Egress    `json:"egress,omitempty" doc:"If set, a NetworkPolicy lets the pods reach only DNS and this."`
}

// Resources is a container's, in Kubernetes' own units.
type Resources struct {
	Requests map[string]string `json:"requests,omitempty"`
	Limits   map[string]string `json:"limits,omitempty"`
}

// Egress is what a pod may connect to.
type Egress struct {
	CIDRs  []string `json:"cidrs,omitempty"`
	Except []string `json:"except,omitempty"`
	Ports  []int    `json:"ports,omitempty" doc:"By default, any."`
}

// Host is another machine or a cluster that agents can run on.
type Host struct {
	Name         string    `json:"name"`
	Kind         HostKind  `json:"kind" enum:"ssh,kubernetes"`
	Spec         HostSpec  `json:"spec"`
	DefaultCloud bool      `json:"defaultCloud"`
	MCPServers   []string  `json:"mcpServers" doc:"The names of those that are set for it."`
	Link         LinkState `json:"link" enum:"idle,connecting,connected,asleep,unreachable" doc:"For a cluster, the best of its pods'."`
	Activity     string    `json:"activity,omitempty" doc:"What connecting is doing now."`
	Error        *Error    `json:"error,omitempty" doc:"Why it could not be reached."`
	Platform     string    `json:"platform,omitempty" doc:"Such as linux/amd64. Absent until it has been reached."`
	Version      string    `json:"version,omitempty" doc:"Its daemon's."`
	Agents       int       `json:"agents" doc:"How many it owns."`
}

// HostList holds the hosts by name, and what ssh is asking the user.
type HostList struct {
	Hosts   []Host       `json:"hosts"`
	Prompts []HostPrompt `json:"prompts"`
	Cursor  int64        `json:"cursor"`
}

// HostPrompt is a question of ssh's that holds up a connection.
type HostPrompt struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	Kind string `json:"kind" enum:"secret,confirm,notice" doc:"A password or code; yes or no; or something to do, such as touching a key."`
	Text string `json:"text" doc:"In ssh's own words."`
}

// AnswerHostPrompt answers ssh. The answer is passed on and is kept nowhere.
type AnswerHostPrompt struct {
	Secret string `json:"secret,omitempty"`
	Accept bool   `json:"accept" doc:"False refuses, and ends the attempt."`
}

// Remote is what sets apart an agent that another host's daemon owns.
type Remote struct {
	Pod     string     `json:"pod,omitempty" doc:"In a cluster, the name that its pod and volume go by."`
	Link    LinkState  `json:"link" enum:"idle,connecting,connected,asleep,unreachable" doc:"Unless it is connected or asleep, the rest of the agent is as it was last heard of."`
	Error   *Error     `json:"error,omitempty" doc:"Why it cannot be reached."`
	HeardAt *time.Time `json:"heardAt,omitempty" doc:"When the link was lost."`
}

// Here returns the checkout as this machine has it: for an agent on another host, that is its copy.
func (c Checkout) Here() Checkout {
	if c.Copy != "" {
		c.Path, c.Copy = c.Copy, ""
	}
	return c
}
