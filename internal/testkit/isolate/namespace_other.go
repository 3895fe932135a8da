//go:build !linux

package isolate

import "errors"

func runInNamespaces([]string) (int, error) { return 0, errors.ErrUnsupported }

func serveAsInit() (int, error) { return 0, errors.ErrUnsupported }
