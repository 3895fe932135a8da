package ssh

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
)

// The faults that a server on loopback can show are in the end-to-end tests.
func TestFaultsOfTheNetworkAreNamed(t *testing.T) {
	driver := Driver{Name: "box", Spec: api.HostSpec{SSH: "me@box.invalid", SSHArgs: []string{"-p", "2222"}}}
	for printed, words := range map[string]string{
		"ssh: Could not resolve hostname box.invalid: Name or service not known":                     "address of box cannot be found",
		"ssh: connect to host box.invalid port 22: Connection timed out":                             "box does not answer",
		"ssh: connect to host box.invalid port 22: No route to host":                                 "box does not answer",
		"ssh: connect to host box.invalid port 22: Connection refused":                               "box refused the connection",
		"channel 0: open failed: connect failed: Connection refused\r\nstdio forwarding failed":      "jump host cannot reach box",
		"Permission denied, please try again.\r\nme@box: Permission denied (publickey,password).":    "refused the password",
		"Received disconnect from 127.0.0.1 port 22:2: Too many authentication failures":             "too many keys",
		"Unable to negotiate with 127.0.0.1 port 22: no matching host key type found. Their offer: ": "no algorithm in common",
		"something new": "`ssh -p 2222 me@box.invalid` works",
	} {
		assert.Contains(t, driver.explain(printed).Message, words)
	}
	assert.Contains(t, driver.Explain(t.Context(), exec.ErrNotFound, "").Message, "Install the OpenSSH client")
	assert.Nil(t, driver.Explain(t.Context(), nil, "Connection refused"), "the command printed that, not ssh")
}

func TestAPromptsKind(t *testing.T) {
	assert.Equal(t, api.PromptSecret, KindOf("me@box's password: ", ""))
	assert.Equal(t, api.PromptConfirm, KindOf("Are you sure you want to continue connecting (yes/no/[fingerprint])? ", ""))
	assert.Equal(t, api.PromptConfirm, KindOf("Allow use of key?", "confirm"))
	assert.Equal(t, api.PromptNotice, KindOf("Confirm user presence for key ED25519-SK", "none"))
	assert.Equal(t, api.PromptSecret, KindOf("(me@box) Send a code (yes/no)? ", ""), "the server's own question takes any answer")
}
