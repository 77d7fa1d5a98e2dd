package design

import (
	"bytes"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/lazy"
	"github.com/lipari-deploy/lipari/internal/retention"
	"github.com/lipari-deploy/lipari/internal/units"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// BackupsName stands where a service's name would, as in backups.password.
const BackupsName = "backups"

// Backups says where the machines send their data, how often, and for how long it stays.
type Backups struct {
	// To is s3://BUCKET/PREFIX or sftp://USER@HOST:PORT/PATH.
	To string
	// Endpoint is the URL of an S3 service other than Amazon's. Either it or Region may be empty.
	Endpoint, Region string
	// Every is the time between backups, and Time the time of day, in UTC, at which one is due.
	Every, Time time.Duration
	Keep        retention.Policy
	// Set holds the password and the credentials, by their keys.
	Set []Setting
	At  diag.Position
}

// OverSSH reports whether the destination is an SSH host, and not a bucket.
func (b *Backups) OverSSH() bool { return strings.HasPrefix(b.To, "sftp://") }

const (
	defaultBackupTime = 3 * time.Hour
	destinationAdvice = "write s3://BUCKET/PREFIX or sftp://USER@HOST/PATH"
)

var (
	bucketKeys    = []string{"endpoint", "region", "access_key", "secret_key", "ca"}
	sshKeys       = []string{"key", "host_key"}
	backupSecrets = []string{"password", "secret_key", "key"}
)

// ReadBackups reads the key "backups" of a file, which need hold nothing else of a design.
func ReadBackups(path string) (*Backups, error) {
	data, err := yamlfile.ReadFile(path, MaxFileSize)
	if err != nil {
		return nil, err
	}
	f, err := yamlfile.Parse(path, data, limits)
	if err != nil {
		return nil, err
	}
	n := f.Root().Fields(topKeys...).Get(BackupsName)
	b := readBackups(n, nil)
	if b == nil && len(f.Problems) == 0 {
		n.Fail("this file does not say where the backups are", `add "backups: {to: …}", as in the design that they were taken from`)
	}
	return b, f.Problems.Err()
}

func readBackups(n yamlfile.Node, services []Service) *Backups {
	if !n.Written() || !n.Require(`say where they go, as in "backups: {to: s3://BUCKET/PREFIX}"`) {
		return nil
	}
	if slices.ContainsFunc(services, func(s Service) bool { return s.Name == BackupsName }) {
		n.Fail("a design that has backups cannot have a service of that name", "rename the service")
	}
	b := &Backups{At: n.At, Every: units.Day, Time: defaultBackupTime, Keep: retention.Default}
	if n.Kind() == yamlfile.Scalar {
		n.Fail("backups takes keys and values", "write {to: DESTINATION}")
		return nil
	}
	fields := n.Fields(slices.Concat([]string{"to", "every", "at", "keep", "password"}, bucketKeys, sshKeys)...)
	if n.Kind() != yamlfile.Map || !fields.Get("to").Require(destinationAdvice) {
		return nil
	}
	if b.To = readDestination(fields.Get("to")); b.To == "" {
		return nil
	}
	b.readSchedule(fields)
	b.readAccess(fields)
	return b
}

var (
	bucketName  = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)
	sshHostName = lazy.Regexp(`^([A-Za-z0-9][A-Za-z0-9._-]*|[0-9A-Fa-f:.]+)$`)
	sshUserName = lazy.Regexp(`^[A-Za-z0-9_][A-Za-z0-9._-]*$`)
	folderPath  = lazy.Regexp(`^[\pL\pN_.,~+=@ /-]*$`)
)

// readDestination quotes nothing in its messages, since a URL may hold a password.
func readDestination(n yamlfile.Node) string {
	text, ok := n.Verbatim()
	if !ok {
		return ""
	}
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "s3" && u.Scheme != "sftp" || u.Host == "" {
		n.Fail("this is not a destination for backups", destinationAdvice)
		return ""
	}
	path := strings.Trim(u.Path, "/")
	_, hasPassword := u.User.Password()
	port, _ := strconv.Atoi(u.Port())
	switch {
	case hasPassword || u.Scheme == "s3" && u.User != nil:
		n.Fail("a destination cannot hold credentials", `give "key" for SSH, or "access_key" and "secret_key" for S3`)
	case u.RawQuery+u.Fragment != "" || !folderPath().MatchString(path) || slices.Contains(strings.Split(path, "/"), ".."):
		n.Fail("the destination's path is not a plain one", `use letters, digits, "/", ".", "_" and "-"`)
	case u.Scheme == "s3" && !bucketName().MatchString(u.Host):
		n.Fail("this is not the name of a bucket", `write s3://BUCKET/PREFIX, and give a server's address as "endpoint"`)
	case u.Scheme == "s3":
		return strings.TrimSuffix("s3://"+u.Host+"/"+path, "/")
	case !sshUserName().MatchString(u.User.Username()):
		n.Fail("the destination needs the name of a user", "write sftp://USER@HOST/PATH")
	case !sshHostName().MatchString(u.Hostname()) || u.Port() != "" && (port < 1 || port > 65535):
		n.Fail("this is not a host and a port", "write sftp://USER@HOST/PATH or sftp://USER@HOST:PORT/PATH")
	case path == "" || path == "~":
		n.Fail("the destination needs a folder", "write sftp://USER@HOST/PATH, or sftp://USER@HOST/~/PATH for one in the user's home")
	default:
		return "sftp://" + u.User.Username() + "@" + strings.TrimSuffix(u.Host, ":") + "/" + path
	}
	return ""
}

func (b *Backups) readSchedule(fields yamlfile.Fields) {
	if n := fields.Get("every"); n.Given() {
		every, err := units.ParsePeriod(n.Text())
		if err != nil || every < time.Minute || every > 31*units.Day {
			n.Fail("the time between backups must be from 1 minute to 31 days", "write, for example, 30m, 6h, 1d or 1w")
		} else {
			b.Every = every
		}
	}
	if n := fields.Get("at"); n.Given() {
		at, err := time.Parse("15:04", strings.TrimSpace(strings.TrimSuffix(n.Name(), "utc")))
		if err != nil {
			n.Fail("this is not a time of day", "write HH:MM, from 00:00 to 23:59, in UTC")
		}
		b.Time = time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute
	}
	if n := fields.Get("keep"); n.Given() {
		b.Keep = readKeep(n)
	}
}

const mostKept = 100_000

var bareNumber = lazy.Regexp(`^[-+]?[\d.]+$`)

func readKeep(n yamlfile.Node) (p retention.Policy) {
	switch {
	case n.Kind() == yamlfile.Scalar && bareNumber().MatchString(n.Token()):
		return retention.Policy{Last: n.Int(1, mostKept)}
	case n.Kind() == yamlfile.Scalar:
		return retention.Policy{Within: readAge(n)}
	}
	keys := []string{"within"}
	for _, count := range p.Counts() {
		keys = append(keys, count.Name)
	}
	fields := n.Fields(keys...)
	for _, count := range p.Counts() {
		*count.Number = fields.Get(count.Name).Int(0, mostKept)
	}
	if within := fields.Get("within"); within.Given() {
		p.Within = readAge(within)
	}
	misspelt := slices.ContainsFunc(n.Keys(), func(key string) bool { return !slices.Contains(keys, key) })
	if p == (retention.Policy{}) && !misspelt {
		n.Fail("this would keep no backup", "write, for example, 14, 30d or {daily: 7, weekly: 4}")
	}
	return p
}

// readAge refuses minutes, since whoever writes 6m here means months.
func readAge(n yamlfile.Node) time.Duration {
	age, err := units.ParsePeriod(n.Text())
	if err != nil || age < time.Hour || strings.HasSuffix(n.Name(), "m") {
		n.Fail("this is neither a number of backups nor an age of an hour or more", "write, for example, 14, 30d, 6 months or {daily: 7, weekly: 4}")
	}
	return age
}

func (b *Backups) readAccess(fields yamlfile.Fields) {
	own, foreign, kind := bucketKeys, sshKeys, "an SSH host"
	if b.OverSSH() {
		own, foreign, kind = sshKeys, bucketKeys, "a bucket"
	}
	for _, key := range foreign {
		if n := fields.Get(key); n.Given() {
			n.Fail(fmt.Sprintf("%q is only for %s", key, kind), "this destination takes "+strings.Join(own, ", "))
		}
	}
	for _, key := range append([]string{"password"}, own...) {
		switch n := fields.Get(key); {
		case !n.Given():
		case key == "endpoint":
			b.Endpoint = readEndpoint(n)
		case key == "region":
			if b.Region = n.Name(); !bucketName().MatchString(b.Region) {
				n.Fail("this is not the name of a region", "write, for example, eu-west-1")
			}
		case n.Kind() == yamlfile.Map:
			if env, file := readSource(n); env+file != "" {
				b.Set = append(b.Set, Setting{Name: key, Env: env, File: file, At: n.At, ValueAt: n.At})
			}
		case slices.Contains(backupSecrets, key):
			n.Fail(fmt.Sprintf("%q is a secret, and cannot be written in the design", key), "write {env: NAME} or {file: PATH}")
		default:
			if value, ok := n.Lines(); ok {
				b.Set = append(b.Set, Setting{Name: key, Value: value, At: n.At, ValueAt: n.At})
			}
		}
	}
}

func readEndpoint(n yamlfile.Node) string {
	text := n.Token()
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || !sshHostName().MatchString(u.Hostname()) || u.User != nil ||
		strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		n.Fail("this is not the address of an S3 service", `write https://HOST or https://HOST:PORT; the bucket goes in "to"`)
		return ""
	}
	return u.Scheme + "://" + u.Host
}

func writeBackups(out *bytes.Buffer, b *Backups) {
	if b == nil {
		return
	}
	out.WriteString(BackupsName + ":\n")
	field := func(key, value string, given bool) {
		if given {
			fmt.Fprintf(out, "  %s: %s\n", key, value)
		}
	}
	field("to", yamlfile.Quote(b.To), true)
	field("endpoint", yamlfile.Quote(b.Endpoint), b.Endpoint != "")
	field("region", yamlfile.Quote(b.Region), b.Region != "")
	field("every", units.FormatPeriod(b.Every), b.Every != 0)
	field("at", yamlfile.Quote(time.Time{}.Add(b.Time).Format("15:04")), b.Time != defaultBackupTime)
	var keep []string
	for _, count := range b.Keep.Counts() {
		if *count.Number > 0 {
			keep = append(keep, fmt.Sprintf("%s: %d", count.Name, *count.Number))
		}
	}
	if b.Keep.Within > 0 {
		keep = append(keep, "within: "+units.FormatPeriod(b.Keep.Within))
	}
	field("keep", "{"+strings.Join(keep, ", ")+"}", len(keep) > 0 && b.Keep != retention.Default)
	for _, setting := range b.Set {
		field(setting.Name, formatValue(setting), true)
	}
}
