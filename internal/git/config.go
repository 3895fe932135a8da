package git

import (
	"context"
	"slices"
	"strings"
)

// Config is the last value of each key. Git gives a key's section and name in lower case.
type Config map[string]string

// Config reads the settings in force, or those that options of "git config" choose.
func (r *Repo) Config(ctx context.Context, options ...string) (Config, error) {
	records, err := r.Command(append([]string{"config", "--list", "-z"}, options...)...).Records(ctx)
	config := make(Config, len(records))
	for _, record := range records {
		key, value, given := strings.Cut(record, "\n")
		if !given {
			value = "true"
		}
		config[key] = value
	}
	return config, err
}

// Bool reads a key as git reads a boolean.
func (c Config) Bool(key string, unset bool) bool {
	value, set := c[key]
	if !set {
		return unset
	}
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// Setting adds NAME=value settings for this run alone.
func (c *Command) Setting(settings ...string) *Command {
	c.settings = append(c.settings, settings...)
	return c
}
