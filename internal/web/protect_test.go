package web_test

import (
	"net/http"
	"strings"
	"testing"
)

func TestAProtectedDeploymentShowsItsVolumeAndIsNotRemoved(t *testing.T) {
	s := newSite(t)
	s.start(strings.Replace(blog, "{}", "{volume: 5GiB}", 1) + "protect: true\n").ended()
	page := s.get("/deployments/blog").expect(http.StatusOK, "Volumes", "5 GiB, not encrypted")
	s.get(page.beside("remove")).expect(http.StatusConflict, "This deployment is protected", "out of its design")
	page.post(page.beside("remove"), "confirm", "blog").expect(http.StatusConflict, "This deployment is protected")
	s.get(page.path).expect(http.StatusOK, "wordpress-1")
}
