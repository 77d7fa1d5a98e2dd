package web

import "github.com/labstack/echo/v4"

// Routes lists all that the server answers, the API included.
func (s *Server) Routes() []*echo.Route { return s.router.Routes() }
