package equip

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spinney-app/spinney/backend/api"
	"github.com/spinney-app/spinney/internal/host"
	"github.com/spinney-app/spinney/internal/settings"
)

const maxSecretBytes = 64 << 10

// SendSecret approves a secret for a host, and sends it if the host can be reached. Its errors never repeat the value.
func (e *Equipper) SendSecret(ctx context.Context, name string, given api.SendHostSecret) (api.HostSecrets, error) {
	return e.changeSecrets(ctx, name, func(name string) error {
		value := strings.TrimSpace(given.Value)
		switch err := cmp.Or(settings.CheckSecretName(given.Name), e.pinForge(name, given.Name)); {
		case err != nil:
			return err
		case len(value) > maxSecretBytes || strings.ContainsRune(value, 0):
			return api.Errorf(api.CodeInvalid, "A secret is text of at most %d KiB. Copy only the key or the token itself.", maxSecretBytes>>10)
		case value != "":
			err = e.opts.Keys.Set(pastedName(name, given.Name), pastedAddress, value)
			if err != nil {
				return api.Errorf(api.CodeRefused, "Cannot store the secret: %v.", err)
			}
		case e.sourceOf(name, given.Name, e.current()).Source == "":
			return api.Errorf(api.CodeNotFound, "This machine has no value under that name. Paste one, or choose from `spinney host secret list %s`.", name)
		case !slices.Contains(e.current().Hosts[name].Secrets, given.Name):
			// One that was pasted before its name was taken out of the settings by hand is not what the user was shown.
			if err := e.forgetPasted(name, given.Name); err != nil {
				return err
			}
		}
		return e.opts.Settings.AllowSecret(name, given.Name, true)
	})
}

// WithdrawSecret has a host forget a secret. A program there that is already running keeps what it was started with.
func (e *Equipper) WithdrawSecret(ctx context.Context, name, variable string) (api.HostSecrets, error) {
	return e.changeSecrets(ctx, name, func(name string) error {
		if !slices.Contains(e.current().Hosts[name].Secrets, variable) {
			return api.Errorf(api.CodeNotFound, "%s is sent no secret of that name. `spinney host secret list %s` shows those that it is.", name, name)
		}
		if err := e.opts.Settings.AllowSecret(name, variable, false); err != nil {
			return err
		}
		return e.forgetPasted(name, variable)
	})
}

func (e *Equipper) forgetPasted(name, variable string) error {
	if err := e.opts.Keys.Delete(pastedName(name, variable)); err != nil {
		return api.Errorf(api.CodeRefused, "Cannot remove the value of %s that was given for %s from this machine: %v. Unlock the keyring, and try again.", variable, name, err)
	}
	return nil
}

func (e *Equipper) changeSecrets(ctx context.Context, name string, change func(name string) error) (api.HostSecrets, error) {
	e.changing.Lock()
	name, target, err := e.find(name)
	if err == nil {
		err = change(name)
	}
	e.changing.Unlock()
	if err != nil {
		return api.HostSecrets{}, err
	}
	e.askKeyringAgain()
	e.announce() // a new value changes no setting
	undelivered := e.deliverSecrets(ctx, name, target)
	list, err := e.ListSecrets(name)
	if undelivered != nil {
		list.Undelivered = api.AsError(undelivered)
	}
	return list, err
}

func (e *Equipper) deliverSecrets(ctx context.Context, name string, target settings.Host) (err error) {
	if target.Kubernetes != nil {
		err = e.tellCluster(ctx, name)
	} else {
		_, err = e.opts.Fleet.Connect(ctx, host.Site{Host: name}, nil)
	}
	for _, s := range e.live() {
		if s.site.Host == name {
			err = cmp.Or(err, e.send(ctx, s))
		}
	}
	return cmp.Or(err, e.approvedFor(name, e.current()).unread)
}
