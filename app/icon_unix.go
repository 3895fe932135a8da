//go:build unix

package main

import _ "embed"

// icon is icon.svg at 256 pixels. Windows takes its icon from the binary's resources instead.
//
//go:embed icon.png
var icon []byte
