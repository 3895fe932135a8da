package carry

// WithoutLFS has a site behave as one on which git-lfs is not installed.
func (c *Carrier) WithoutLFS() { c.hasLFS = func() bool { return false } }

// These are for tests of what needs no repository.
var (
	Explain   = explain
	PublicURL = publicURL
	ValidPath = validPath
)
