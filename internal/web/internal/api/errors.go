package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

// A refusal says why a request is not served, with the status that fits.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func (r *refusal) failure() report.Failure {
	switch {
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden, r.status == http.StatusTooManyRequests:
		return wire.Denied(r.message)
	case r.status >= http.StatusInternalServerError:
		return assistant.Explain(errors.New(r.message))
	}
	return assistant.Explain(&assistant.Refusal{Message: r.message})
}

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// Refuse answers in the API's shape for errors. It is for what stands in front of the handlers.
func Refuse(c echo.Context, status int, message string) error {
	return reply(c, status, wire.Failed((&refusal{status, message}).failure()))
}

// lookedUp takes the error of a call whose only argument is from the path, so that the assistant can
// refuse it only because there is no such thing.
func lookedUp(err error) error {
	if unknown, ok := errors.AsType[*assistant.Refusal](err); ok {
		return &refusal{http.StatusNotFound, unknown.Message}
	}
	return err
}

var statusOf = map[string]int{
	"usage":           http.StatusBadRequest,
	"input":           http.StatusBadRequest,
	"no-placement":    http.StatusUnprocessableEntity,
	"policy":          http.StatusUnprocessableEntity,
	"undecided":       http.StatusUnprocessableEntity,
	"unusable-target": http.StatusUnprocessableEntity,
	"data-loss":       http.StatusConflict,
	"protected":       http.StatusConflict,
	"busy":            http.StatusConflict,
	"stale":           http.StatusConflict,
	"interrupted":     http.StatusServiceUnavailable,
}

func explain(err error) (int, report.Failure) {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status, r.failure()
	}
	f := assistant.Explain(err)
	if _, ok := errors.AsType[*assistant.DataLoss](err); ok {
		f.Advice = append(f.Advice, `If that is what you want, send "allow_data_loss": true.`)
	}
	if unusable, ok := errors.AsType[*assistant.UnusableTarget](err); ok {
		f.Message = "cannot use the target " + unusable.Diagnosis.Target + " on the server's host"
	}
	if busy, ok := errors.AsType[*assistant.Busy](err); ok && busy.Run.ID != 0 {
		f.Advice = append(f.Advice, fmt.Sprintf("To watch that run: GET /runs/%d/events", busy.Run.ID))
	}
	return cmp.Or(statusOf[f.Code], http.StatusInternalServerError), f
}
