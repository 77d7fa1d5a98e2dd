package yamlfile

import "go.yaml.in/yaml/v4"

// Tree returns the parser's own nodes, which are within the limits. It is for formats of other
// people's, in which capitals and the types of scalars count.
func (f *File) Tree() *yaml.Node { return f.root }
