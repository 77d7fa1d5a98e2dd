package api

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/report"
)

func (s server) catalog(c echo.Context) error {
	return reply(c, http.StatusOK, report.DescribeCatalog(s.assistant.Catalog()))
}

func (s server) component(c echo.Context) error {
	catalog, name := s.assistant.Catalog(), c.Param("name")
	if component := catalog.Component(strings.ToLower(name)); component != nil {
		return reply(c, http.StatusOK, report.DescribeComponent(catalog, component))
	}
	var names []string
	for _, component := range catalog.Components() {
		names = append(names, component.Name)
	}
	return refuse(http.StatusNotFound, "there is no component %q; %s", name, diag.Suggest(name, names))
}
