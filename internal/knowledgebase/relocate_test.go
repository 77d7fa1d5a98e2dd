package knowledgebase

import (
	"os/exec"
	"testing"
)

func TestWordPressRewritesOldLinksOfEitherSchemeOnce(t *testing.T) {
	if _, err := exec.LookPath("php"); err != nil {
		t.Skip("needs php")
	}
	const program = `require 'catalog/wordpress/relocate.php';
		echo rewrite('http://a.example/blog/1 https://a.example/blog/wp/2 //a.example/blog ftp://a.example/blog http://a.example/blogs url:http://a.example/blog',
			['http://a.example/blog', 'http://a.example/blog/wp'], 'https://a.example');`
	const want = "https://a.example/1 https://a.example/2 //a.example ftp://a.example/blog http://a.example/blogs url:https://a.example"
	if output, err := exec.Command("php", "-r", program).CombinedOutput(); err != nil || string(output) != want {
		t.Errorf("%v: %s", err, output)
	}
}
