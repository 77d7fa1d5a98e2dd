package winery

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lipari-deploy/lipari/internal/diag"
	model "github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const (
	toscaNamespace = "http://docs.oasis-open.org/tosca/ns/2011/12"
	baseNamespace  = toscaNamespace + "/ToscaBaseTypes"
)

// An element is one of an XML document. All of its methods take nil for one that is absent.
type element struct {
	at         diag.Position
	name       xml.Name
	attributes []xml.Attr
	parent     *element
	children   []*element
	text       []byte
}

// parse reads a document. It expands no entities but XML's own five.
func parse(name string, data []byte) (*element, error) {
	data, err := yamlfile.Decode(name, data)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	position := func() diag.Position {
		line, column := decoder.InputPos()
		return diag.Position{File: name, Line: line, Column: column}
	}
	document := &element{}
	for open, depth, count := document, 0, 0; ; {
		at := position()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok && strings.Contains(syntax.Msg, "entity") {
			return nil, diag.Error(position(), `this "&" does not start one of XML's own entities`, `write "&amp;"`)
		} else if ok {
			return nil, diag.Error(position(), fmt.Sprintf("this is not valid XML: %.120s", syntax.Msg), "")
		} else if err != nil {
			return nil, diag.Error(position(), "this is not XML 1.0", "")
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth, count = depth+1, count+1+len(token.Attr); depth > model.MaxDepth || count > model.MaxValues || len(token.Attr) > maxAttributes {
				return nil, diag.Error(at, fmt.Sprintf("the file is past the limit of %d levels, %d values, or %d attributes on an element", model.MaxDepth, model.MaxValues, maxAttributes), "")
			}
			e := &element{at: at, name: token.Name, attributes: token.Attr, parent: open}
			open.children, open = append(open.children, e), e
		case xml.EndElement:
			open, depth = open.parent, depth-1
		case xml.CharData:
			open.text = append(open.text, token...)
		}
	}
	if len(document.children) != 1 {
		return nil, diag.Error(position(), "an XML file must have exactly one element at its top", "")
	}
	root := document.children[0]
	if root.name != (xml.Name{Space: toscaNamespace, Local: "Definitions"}) {
		return nil, diag.Error(root.at, "this XML is not TOSCA", "its top element must be Definitions, in the namespace "+toscaNamespace)
	}
	return root, nil
}

const maxAttributes = 1000

func (e *element) attribute(name string) string {
	for i := 0; e != nil && i < len(e.attributes); i++ {
		if a := e.attributes[i]; a.Name.Local == name && a.Name.Space == "" {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// all returns the descendants at the end of a path of local names.
func (e *element) all(path ...string) (found []*element) {
	if e == nil {
		return nil
	} else if len(path) == 0 {
		return []*element{e}
	}
	for _, child := range e.children {
		if child.name.Local == path[0] {
			found = append(found, child.all(path[1:]...)...)
		}
	}
	return found
}

func (e *element) first(path ...string) *element {
	if found := e.all(path...); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (e *element) content() string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(string(e.text))
}

// namespace returns what a prefix stands for at this element.
func (e *element) namespace(prefix string) (string, bool) {
	want := xml.Name{Space: "xmlns", Local: prefix}
	if prefix == "" {
		want = xml.Name{Local: "xmlns"}
	}
	for ; e != nil; e = e.parent {
		for _, a := range e.attributes {
			if a.Name == want {
				return a.Value, true
			}
		}
	}
	return "", prefix == ""
}

// reference returns the name in an attribute as "{namespace}name", and whether its prefix is declared.
func (e *element) reference(attribute string) (string, bool) {
	text := e.attribute(attribute)
	if text == "" || text[0] == '{' {
		return text, true
	}
	prefix, local, found := strings.Cut(text, ":")
	if !found {
		prefix, local = "", text
	}
	namespace, declared := e.namespace(prefix)
	if !found && namespace == toscaNamespace { // The default namespace is TOSCA's, where nobody defines types.
		namespace = e.targetNamespace()
	}
	return qualify(namespace, local), declared
}

func (e *element) targetNamespace() string {
	for ; e != nil; e = e.parent {
		if namespace := e.attribute("targetNamespace"); namespace != "" {
			return namespace
		}
	}
	return ""
}

// identity returns the qualified name under which a definition is found.
func (e *element) identity() string {
	if strings.HasSuffix(e.name.Local, "Template") {
		return qualify(e.targetNamespace(), e.attribute("id"))
	}
	return qualify(e.targetNamespace(), e.attribute("name"))
}

func qualify(namespace, local string) string { return "{" + namespace + "}" + local }

func localName(qualified string) string { return qualified[strings.LastIndex(qualified, "}")+1:] }
