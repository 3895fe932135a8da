package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/spinney-app/spinney/internal/model"
	"github.com/spinney-app/spinney/internal/secret"
)

const maxQuoted = 600

// Explain turns an API's error into a *model.Error that holds no key, or into ctx's own if that has ended.
func (e Endpoint) Explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if refusal, sent := errors.AsType[*Refusal](err); sent {
		return e.explainRefusal(refusal)
	}
	explained := &model.Error{Fault: model.FaultOutage}
	failed, isNetwork := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case errors.Is(err, errSilent):
		explained.Message = fmt.Sprintf("%s sent nothing for %v. If it is only slow, raise its timeoutSeconds in the settings.", e.Label, e.Timeout)
	case untrusted, notTLS:
		explained.Fault = model.FaultInvalid
		explained.Message = fmt.Sprintf("There is no secure connection to %s at %s: %s Check its address and its certificate.", e.Label, e.BaseURL, e.quote(err.Error()))
	case isNetwork && failed.Op == "dial":
		explained.Message = fmt.Sprintf("Cannot reach %s at %s: %s Check the address, and that the server is running.", e.Label, e.BaseURL, e.quote(failed.Err.Error()))
	default:
		explained.Message = fmt.Sprintf("%s did not finish its answer: %s", e.Label, e.quote(err.Error()))
	}
	return explained
}

func (e Endpoint) explainRefusal(refusal *Refusal) *model.Error {
	said := refusal.read()
	explained := &model.Error{Fault: said.fault(), RetryAfter: refusal.wait(said.message)}
	if explained.Fault == model.FaultOverflow {
		explained.ContextTokens = said.limit()
	}
	opening := fmt.Sprintf("%s answered %d:", e.Label, refusal.Status)
	if refusal.Status < http.StatusMultipleChoices {
		opening = e.Label + " failed:"
	}
	words := cmp.Or(said.message, http.StatusText(refusal.Status), "no reason given")
	if refusal.Status == http.StatusOK && said.message == "" {
		words = "its answer is not in the format of its API"
	}
	explained.Message = strings.TrimSpace(opening + " " + e.quote(words) + " " + e.advise(explained.Fault, refusal, said))
	return explained
}

func (e Endpoint) advise(fault model.Fault, refusal *Refusal, said complaint) string {
	switch {
	case fault == model.FaultAuth && e.OnTrial:
		return "Nothing was saved. It needs a valid key."
	case fault == model.FaultAuth && e.KeyVariable != "":
		return fmt.Sprintf("The key is from $%s. Give another with `spinney provider key %s`.", e.KeyVariable, e.Name)
	case fault == model.FaultAuth:
		return fmt.Sprintf("Give a valid key with `spinney provider key %s`.", e.Name)
	case fault == model.FaultQuota:
		return "Add credit, wait for the limit to lift, or choose another model."
	case fault == model.FaultImage:
		return `If the model takes no images, give it "images": false in the settings.`
	case fault != model.FaultInvalid:
		return ""
	case refusal.Header.Get("Location") != "":
		return "Spinney follows no redirect, so that a key stays with its provider. Set baseUrl to the final address."
	case said.status == http.StatusNotFound, said.status == http.StatusMethodNotAllowed, said.status == http.StatusOK:
		return fmt.Sprintf("Check the model's name, and that %s is the API's address; most end in /v1.", e.BaseURL)
	case strings.Contains(said.message, "reasoning summaries"), strings.Contains(said.message, "'reasoning."):
		return `Give the model "reasoning": false in the settings.`
	}
	return ""
}

// quote makes one short sentence of another program's words.
func (e Endpoint) quote(text string) string {
	words := []rune(strings.Join(strings.Fields(secret.Redact(text, e.Key)), " "))
	if len(words) > maxQuoted {
		return string(words[:maxQuoted]) + "…"
	}
	return strings.TrimRight(string(words), ".") + "."
}
