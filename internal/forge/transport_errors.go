package forge

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"

	"github.com/spinney-app/spinney/backend/api"
)

// explain says why a request got no whole reply. It names only the host, since a link to a download is a secret.
func (t *transport) explain(req *http.Request, err error) error {
	if errors.Is(req.Context().Err(), context.Canceled) {
		return req.Context().Err()
	}
	because := func(format string, args ...any) error {
		explained := api.Errorf(api.CodeForgeUnreachable, format, args...)
		explained.Output = Quote(err.Error())
		return explained
	}
	host := req.URL.Host
	network, _ := errors.AsType[*net.OpError](err)
	proxy, _ := t.proxy(req)
	switch {
	case isA[x509.UnknownAuthorityError](err):
		return because("The certificate of %s is signed by an authority that this machine does not trust. Add that authority to the system's certificates.", host)
	case isA[*tls.CertificateVerificationError](err):
		return because("The certificate of %s has expired or is for another name. Check the forge's address, and this machine's clock.", host)
	case isA[tls.RecordHeaderError](err):
		return because("%s does not speak HTTPS. Check the forge's address and its port.", host)
	case proxy != nil:
		return because("%s cannot be reached through the proxy %s. Check the network, and HTTPS_PROXY and NO_PROXY.", host, proxy.Host)
	case isA[*net.DNSError](err):
		return because("The name %s cannot be found. This machine may be offline: check the network and the forge's address, then try again.", req.URL.Hostname())
	case network != nil && network.Op == "dial":
		return because("%s cannot be reached. It may be down, or this machine offline: check the network, then try again.", host)
	case errors.Is(err, context.DeadlineExceeded), isTimeout(err):
		return because("%s did not answer in time. Check the network, then try again.", host)
	}
	return because("The connection to %s broke before it had answered. It may be down, or this machine offline: check the network, then try again.", host)
}

func isA[T error](err error) bool {
	_, is := errors.AsType[T](err)
	return is
}

func isTimeout(err error) bool {
	network, is := errors.AsType[net.Error](err)
	return is && network.Timeout()
}
