// Package vendors pins the libraries that the built-in harness is about to use.
package vendors

import (
	_ "github.com/anthropics/anthropic-sdk-go/v2"
	_ "github.com/bmatcuk/doublestar/v4"
	_ "github.com/dlclark/regexp2"
	_ "github.com/landlock-lsm/go-landlock/landlock"
	_ "github.com/modelcontextprotocol/go-sdk/mcp"
	_ "github.com/openai/openai-go/v3"
	_ "github.com/zalando/go-keyring"
	_ "mvdan.cc/sh/v3/expand"
	_ "mvdan.cc/sh/v3/syntax"
)
