package policy

import (
	"encoding/xml"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Errors   int         `xml:"errors,attr"`
		Cases    []junitCase `xml:"testcase"`
		Warnings string      `xml:"system-err,omitempty"`
	} `xml:"testsuite"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Type    Verdict `xml:"type,attr"`
	Message string  `xml:"message,attr"`
	Text    string  `xml:",chardata"`
}

// JUnit writes the report as a JUnit suite of that name. An undecided property is an error, since
// CI takes a skipped test for a pass.
func (r *Report) JUnit(name string) ([]byte, error) {
	var document junitSuites
	suite := &document.Suite
	suite.Name, suite.Tests, suite.Warnings = name, len(r.Results), r.Warnings.Error()
	for _, result := range r.Results {
		c := junitCase{Name: result.Name, Class: name}
		fault := &junitFault{result.Verdict, string(result.Verdict) + ": " + result.Claim, strings.Join(result.Explanation, "\n")}
		switch result.Verdict {
		case Violated:
			c.Failure, suite.Failures = fault, suite.Failures+1
		case Undecided:
			c.Error, suite.Errors = fault, suite.Errors+1
		}
		suite.Cases = append(suite.Cases, c)
	}
	body, err := xml.MarshalIndent(document, "", "  ")
	return []byte(xml.Header + string(body) + "\n"), err
}
