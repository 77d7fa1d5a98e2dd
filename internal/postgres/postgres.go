// Package postgres connects the store to a PostgreSQL server.
package postgres

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/lipari-deploy/lipari/internal/store"
)

// maxConnections lets some ten controllers share a server that has the usual limit of 100.
const maxConnections = 8

// Server reads a URL, with the PG variables and password file that psql would. It connects at first use.
func Server(url string) (store.Server, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return store.Server{}, errors.New("the database must be a URL such as postgres://USER@HOST/NAME")
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The driver's own message quotes the URL, and does not find the password in a broken one.
		if cause := errors.Unwrap(err); cause != nil && !strings.Contains(url, "@") {
			return store.Server{}, fmt.Errorf("cannot read the database's URL: %w", cause)
		}
		return store.Server{}, errors.New("cannot read the database's URL; check its port and options, and write a special character in its password as %XX")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	// Both ends must notice a host that has vanished, and the server then free the rows that it locked.
	keepAlive := net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}
	config.DialFunc = (&net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: keepAlive, Control: limitSilence}).DialContext
	for name, value := range map[string]string{"application_name": "lipari", "idle_in_transaction_session_timeout": "60s"} {
		if _, given := config.RuntimeParams[name]; !given {
			config.RuntimeParams[name] = value
		}
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	name := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port))) + "/" + config.Database
	return store.Server{DB: db, Name: name, Passing: passing}, nil
}

func passing(err error) bool {
	if errors.Is(err, context.Canceled) {
		return false
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code {
		case "40001", "40P01", // it lost to another transaction
			"53300",          // too many connections
			"25006", "25P03": // a standby that is not yet promoted; a transaction that was idle for too long
			return true
		}
		return strings.HasPrefix(refusal.Code, "08") || strings.HasPrefix(refusal.Code, "57P") // connections, and restarts
	}
	return errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.As(err, new(net.Error)) || errors.As(err, new(*pgconn.ConnectError))
}
