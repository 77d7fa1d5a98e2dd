package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/units"
)

const (
	// maxJSONSize has room for the largest design, with its escapes.
	maxJSONSize = 2 * design.MaxFileSize
	// maxUploadSize has room for the largest archive besides, in base64.
	maxUploadSize = 100 << 20
	uploadTime    = 10 * time.Minute
)

func readBody(c echo.Context, limit int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, c.Request().Body, limit))
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return nil, tooLarge(large.Limit)
	}
	if guard, ok := errors.AsType[*echo.HTTPError](err); ok {
		return nil, refuse(guard.Code, "cannot read the body: %v", guard.Message)
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "cannot read the body: %v", err)
	}
	return body, nil
}

func tooLarge(limit int64) error {
	return refuse(http.StatusRequestEntityTooLarge, "the body is larger than %s", units.FormatSize(limit))
}

// readUpload reads a body that may hold a design with its enclosures.
func readUpload(c echo.Context) ([]byte, error) {
	// A connection that has no deadlines is read all the same.
	_ = http.NewResponseController(c.Response()).SetReadDeadline(time.Now().Add(uploadTime))
	return readBody(c, maxUploadSize)
}

func readJSON[T any](c echo.Context) (T, error) { return decode[T](readBody(c, maxJSONSize)) }

// decode takes an empty body for an empty object. It refuses a member that it does not know, since
// a misspelt one would otherwise change what the request means.
func decode[T any](body []byte, err error) (value T, _ error) {
	if body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff"))); err != nil || len(body) == 0 {
		return value, err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err = decoder.Decode(&value); err == nil && decoder.InputOffset() < int64(len(body)) {
		err = errors.New("there is more after the object")
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, refuse(http.StatusBadRequest, "cannot read the body: %s cannot be a JSON %s", strings.TrimSuffix("body."+wrong.Field, "."), wrong.Value)
	}
	if err != nil {
		return value, refuse(http.StatusBadRequest, "cannot read the body as JSON: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return value, nil
}

// wholeNumber reads a parameter, which is 0 if it is absent.
func wholeNumber(name, text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return 0, refuse(http.StatusBadRequest, "%s must be a whole number, not %q", name, text)
	}
	return n, nil
}

// truth reads a parameter, which is false if it is absent.
func truth(c echo.Context, name string) (bool, error) {
	text := c.QueryParam(name)
	if text != "" && text != "true" && text != "false" {
		return false, refuse(http.StatusBadRequest, "%s must be true or false, not %q", name, text)
	}
	return text == "true", nil
}
