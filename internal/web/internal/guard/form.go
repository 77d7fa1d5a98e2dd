package guard

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"
)

// ReadForm reads a posted form into memory. Without it, one that was cut short would pass for empty.
func ReadForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		err := c.Request().ParseForm()
		if err == nil {
			err = c.Request().ParseMultipartForm(MaxBody)
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return errTooLarge
		}
		if err != nil && !errors.Is(err, http.ErrNotMultipart) {
			return echo.NewHTTPError(http.StatusBadRequest, "cannot read the form: "+err.Error())
		}
		return next(c)
	}
}
