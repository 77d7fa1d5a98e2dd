package page

import (
	"fmt"
	"net/url"
	"strings"
)

// DraftPath is where a draft stands, or one of its further pages.
func DraftPath(id string, further ...string) string { return path("drafts", id, further) }

// DeploymentPath is a deployment's page, or one of its further pages.
func DeploymentPath(name string, further ...string) string { return path("deployments", name, further) }

// RunPath is a run's live view, or one of its further pages.
func RunPath(id int64, further ...string) string { return path("runs", fmt.Sprint(id), further) }

func componentPath(name string) string { return path("catalog", name, nil) }

func questionPath(draft, question string) string {
	return DraftPath(draft) + "?question=" + url.QueryEscape(question)
}

func path(kind, name string, further []string) string {
	return strings.Join(append([]string{"", kind, url.PathEscape(name)}, further...), "/")
}
