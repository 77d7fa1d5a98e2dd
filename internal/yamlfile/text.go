package yamlfile

import "go.yaml.in/yaml/v4"

// YAML returns a list or a map as a document of its own, for a reader that knows its types.
func (n Node) YAML() string {
	text, err := yaml.Marshal(n.raw)
	if err != nil {
		n.Fail("cannot use this value", "write it without anchors or tags")
	}
	return string(text)
}
