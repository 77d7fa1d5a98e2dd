package web

import (
	"bytes"
	"mime"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
)

func render(c echo.Context, status int, component templ.Component) error {
	var html bytes.Buffer
	if err := component.Render(c.Request().Context(), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

func show(c echo.Context, component templ.Component) error {
	return render(c, http.StatusOK, component)
}

func goTo(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

func download(c echo.Context, name, contentType, content string) error {
	c.Response().Header().Set(echo.HeaderContentDisposition, mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	return c.Blob(http.StatusOK, contentType, []byte(content))
}

// wantsPart reports whether htmx asks for a part of a page.
func wantsPart(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }
