package catalog

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpinneysOwnServerIsNotReachedThroughAProxy(t *testing.T) {
	direct := func(env environment) string {
		l := &launch{env: environment{}.with(env)}
		l.bypassProxy()
		return l.env.get("no_proxy") + " " + l.env.get("NO_PROXY")
	}
	assert.Equal(t, " ", direct(environment{}))
	assert.Equal(t, "127.0.0.1 127.0.0.1", direct(environment{"http_proxy": "http://proxy.example"}))
	assert.Equal(t, ".corp,127.0.0.1 .corp,127.0.0.1", direct(environment{"ALL_PROXY": "http://proxy.example", "NO_PROXY": ".corp"}))
}
