package api

import (
	"cmp"
	"math"
	"net/http"

	"github.com/labstack/echo/v4"
)

func (s server) history(c echo.Context) error {
	limit, err := wholeNumber("limit", cmp.Or(c.QueryParam("limit"), "50"))
	if err != nil {
		return err
	}
	deeds, err := s.assistant.History(c.Request().Context(), c.QueryParam("deployment"), int(min(limit, math.MaxInt32)))
	if err != nil {
		return lookedUp(err)
	}
	return reply(c, http.StatusOK, deeds)
}
