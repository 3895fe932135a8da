package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/harness"
	"github.com/spinney-app/spinney/internal/testkit/harnesstest"
)

func TestCommandsOfferedBeforeTheFirstPromptAndLaterBothArrive(t *testing.T) {
	f := started(t, "-commands", "review")
	f.play("say hello")
	assert.Equal(t, []harness.Commands{{Offered: []api.Command{{Name: "review", Description: "The scripted review", Hint: "what"}}}},
		harnesstest.All[harness.Commands](f.sink))

	f.play(`update {"sessionUpdate":"available_commands_update","availableCommands":[` +
		`{"name":"/init","description":"Two\nlines","input":null},{"name":"init"},{"name":"two words"},{"name":""},{"name":7},{"name":"要約","input":"odd"}]}`)
	assert.Equal(t, []harness.Commands{{Offered: []api.Command{{Name: "init", Description: "Two lines"}, {Name: "要約"}}}},
		harnesstest.All[harness.Commands](f.sink))
}
