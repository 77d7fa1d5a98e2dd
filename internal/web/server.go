// Package web is the front end for browsers: the wizard, the live view, and the HTTP API.
package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/web/internal/api"
	"github.com/lipari-deploy/lipari/internal/web/internal/guard"
	"github.com/lipari-deploy/lipari/internal/web/internal/live"
	"github.com/lipari-deploy/lipari/internal/web/internal/static"
)

const apiPrefix = "/api/v1"

// Options say how a server is reached.
type Options struct {
	// URL is where browsers find the server. Links start with it.
	URL url.URL
	// Hosts are the names that it answers to, besides that of URL and localhost.
	Hosts []string
	// Token admits a request that bears it, as an operator. If it is empty, one is made up.
	Token string
}

// A Server is the handler of every page and of the API.
type Server struct {
	assistant *assistant.Assistant
	url       url.URL
	linkKey   string
	gate      *guard.Gate
	secrets   assistant.Tickets[secretField]
	// hubs has one for each role, since a frame holds the buttons of those who watch it.
	hubs   map[report.Role]*live.Hub
	router *echo.Echo
	ready  atomic.Bool
}

// New returns a server that is not yet Ready.
func New(a *assistant.Assistant, options Options) *Server {
	s := &Server{
		assistant: a, url: options.URL, linkKey: rand.Text(), router: echo.New(),
		secrets: assistant.NewTickets[secretField](a, "secret link", secretLinkLife), hubs: map[report.Role]*live.Hub{},
	}
	for _, role := range []report.Role{report.Viewer, report.Operator} {
		s.hubs[role] = &live.Hub{Follow: a.Follow, Draw: frameDrawer(role)}
	}
	if options.Token == "" {
		options.Token = s.linkKey
	}
	s.gate = guard.NewGate(a, options.Token, s.linkKey, s.url.Scheme == "https")
	s.router.HTTPErrorHandler = showError
	s.router.Pre(guard.Headers, limitBody, guard.SameOrigin)
	// A load balancer asks under whatever name it likes.
	s.router.Match([]string{http.MethodGet, http.MethodHead}, "/healthz", s.health)
	site := s.router.Group("", guard.Hosts(append([]string{s.url.Hostname()}, options.Hosts...)))
	s.routeOpen(site)
	s.routePages(site.Group("", guard.ReadForm, s.admit(pageClient)))
	api.Register(site.Group(apiPrefix, s.admit(apiClient)), a)
	return s
}

func (s *Server) routeOpen(g *echo.Group) {
	g.GET(static.Prefix+"*", echo.WrapHandler(http.HandlerFunc(static.Serve)))
	g.GET("/signin", s.signIn)
	g.POST("/signin", s.signIn, guard.ReadForm)
	g.GET("/secret/:ticket", s.askSecret)
	g.POST("/secret/:ticket", s.takeSecret, guard.ReadForm)
}

func (s *Server) routePages(g *echo.Group) {
	g.GET("/", s.home)
	g.POST("/signout", s.signOut)
	g.GET("/alerts", s.alerts)
	g.GET("/history", s.history)
	g.GET("/catalog", s.catalog)
	g.GET("/catalog/:name", s.component)
	g.GET("/upload", offerUpload)
	g.POST("/upload", s.upload)
	s.routePolicy(g)

	g.GET("/backups", s.backups)
	g.GET("/backups/restore", chooseRestore)
	g.GET("/backups/file", s.downloadBackup)
	g.POST("/backups/design", s.redeploy)

	g.POST("/drafts", s.newDraft)
	g.GET("/drafts/:id", s.withDraft(s.question))
	g.GET("/drafts/:id/sketch", s.sketch)
	g.POST("/drafts/:id/answer", s.answer)
	g.POST("/drafts/:id/back", s.back)
	g.POST("/drafts/:id/discard", s.discard)
	g.GET("/drafts/:id/variables", s.withDraft(s.variables))
	g.POST("/drafts/:id/variables", s.withDraft(s.setVariables))
	g.GET("/drafts/:id/review", s.withDraft(s.review))
	g.GET("/drafts/:id/reasons", s.withDraft(s.reasons))
	g.GET("/drafts/:id/design", s.withDraft(downloadDraft))
	g.GET("/drafts/:id/edit", s.withDraft(offerEdit))
	g.POST("/drafts/:id/edit", s.withDraft(s.edit))
	g.POST("/drafts/:id/start", s.withDraft(s.start))

	g.GET("/runs/:id", s.withRun(s.run))
	g.GET("/runs/:id/stream", s.withRun(s.stream))
	g.GET("/runs/:id/log", s.withRun(s.downloadLog))
	g.POST("/runs/:id/cancel", s.withRun(s.cancel))
	g.POST("/runs/:id/retry", s.withRun(s.retry))

	g.GET("/deployments/:name", s.deployment)
	g.GET("/deployments/:name/tile", s.tile)
	g.GET("/deployments/:name/health", s.check)
	g.GET("/deployments/:name/design", s.downloadDeployment)
	g.POST("/deployments/:name/secret", s.reveal)
	g.POST("/deployments/:name/change", s.change)
	g.POST("/deployments/:name/variables", s.revise("variables"))
	g.POST("/deployments/:name/edit", s.revise("edit"))
	g.GET("/deployments/:name/chore", s.reviewChore)
	g.POST("/deployments/:name/chore", s.startChore)
	g.GET("/deployments/:name/remove", s.offerRemoval)
	g.POST("/deployments/:name/remove", s.remove)
}

// ServeHTTP implements http.Handler. A live view ends with its request's context.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

// Ready makes /healthz answer 200.
func (s *Server) Ready() { s.ready.Store(true) }

func (s *Server) health(c echo.Context) error {
	if !s.ready.Load() {
		return c.String(http.StatusServiceUnavailable, "starting\n")
	}
	return c.String(http.StatusOK, "ok\n")
}

// limitBody leaves the API to its own limits, which allow for a design's files and apply once the token is checked.
func limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	limited := guard.LimitBody(next)
	return func(c echo.Context) error {
		if strings.HasPrefix(echo.GetPath(c.Request()), apiPrefix+"/") {
			return next(c)
		}
		return limited(c)
	}
}
