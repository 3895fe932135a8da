package equip

import (
	"errors"
	"fmt"
	"os"
	"strconv"
)

// forgeLogins say whose token each variable holds. The first that is set for an address wins.
var forgeLogins = []struct{ variable, address, user string }{
	{"GH_TOKEN", "https://github.com", "x-access-token"},
	{"GITHUB_TOKEN", "https://github.com", "x-access-token"},
	{"GITLAB_TOKEN", "https://gitlab.com", "oauth2"},
}

// environment puts secrets among this process's variables, from which agents, setup, checks and terminals get theirs.
type environment struct {
	// earlier holds what each changed variable was, or nil if it was not set.
	earlier map[string]*string
}

// set replaces the last secrets with these. One with no value stays as it is. In a pod, the process began with its secrets, so nothing is put back.
func (env *environment) set(secrets map[string]string, pod bool) (err error) {
	wanted := env.gitLogins(secrets)
	for name, value := range secrets {
		wanted[name] = value
	}
	for name, earlier := range env.earlier {
		if _, stays := wanted[name]; stays {
			continue
		}
		if delete(env.earlier, name); earlier == nil {
			err = errors.Join(err, os.Unsetenv(name))
		} else {
			err = errors.Join(err, os.Setenv(name, *earlier))
		}
	}
	if env.earlier == nil {
		env.earlier = map[string]*string{}
	}
	for name, value := range wanted {
		if _, changed := env.earlier[name]; !changed {
			_, isSecret := secrets[name]
			if env.earlier[name] = env.original(name); pod && isSecret {
				env.earlier[name] = nil
			}
		}
		if value != "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}

// original is a variable as the process began with it.
func (env *environment) original(name string) *string {
	if earlier, changed := env.earlier[name]; changed {
		return earlier
	} else if value, set := os.LookupEnv(name); set {
		return &value
	}
	return nil
}

// gitLogins returns the variables that have git sign in to a forge with its token. They name the token's variable, and edit no file.
func (env *environment) gitLogins(secrets map[string]string) map[string]string {
	variables, count := map[string]string{}, 0
	if own := env.original("GIT_CONFIG_COUNT"); own != nil {
		count, _ = strconv.Atoi(*own) // git refuses anything else by itself
	}
	for _, login := range forgeLogins {
		if _, sent := secrets[login.variable]; sent {
			variables[fmt.Sprint("GIT_CONFIG_KEY_", count)] = "credential." + login.address + ".helper"
			variables[fmt.Sprint("GIT_CONFIG_VALUE_", count)] = fmt.Sprintf(
				`!f() { if [ "$1" = get ] && [ -n "$%[1]s" ]; then echo username=%[2]s; echo "password=$%[1]s"; fi; }; f`, login.variable, login.user)
			count++
			variables["GIT_CONFIG_COUNT"] = strconv.Itoa(count)
		}
	}
	return variables
}
