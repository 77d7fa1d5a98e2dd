package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/lipari-deploy/lipari/internal/assistant"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

// templateOptions are the flags that go with a TOSCA template.
type templateOptions struct {
	original design.Original
	inputs   string
}

func (o *templateOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.inputs, "inputs", "", "take the values of inputs from the YAML or JSON `FILE`")
	addImportFlags(cmd, &o.original.TypePath, &o.original.RemoteImports)
}

func addImportFlags(cmd *cobra.Command, typePath *[]string, remote *bool) {
	cmd.Flags().StringArrayVar(typePath, "type-path", nil, "search `DIR` for the types of a TOSCA template; may be repeated")
	cmd.Flags().BoolVar(remote, "remote-imports", false, "let a TOSCA template import from web addresses")
	cobra.CheckErr(cmd.MarkFlagDirname("type-path"))
}

// words repeats the flags.
func (o *templateOptions) words() (words []string) {
	if o.inputs != "" {
		words = append(words, "--inputs", o.inputs)
	}
	for _, folder := range o.original.TypePath {
		words = append(words, "--type-path", folder)
	}
	if o.original.RemoteImports {
		words = append(words, "--remote-imports")
	}
	return words
}

// answer spells each input among the answers as the design has it, and adds those of the file.
func (o *templateOptions) answer(d *design.Design, answers map[string]string) error {
	spelt := func(name string) string {
		if d.Input(strings.TrimPrefix(name, design.InputsName+".")) != nil {
			return name
		}
		return assistant.InputName(name)
	}
	for name, value := range answers {
		if strings.HasPrefix(name, design.InputsName+".") && len(d.Inputs) > 0 && spelt(name) != name {
			delete(answers, name)
			answers[spelt(name)] = value
		}
	}
	if o.inputs == "" {
		return nil
	}
	data, err := yamlfile.ReadFile(o.inputs, design.MaxFileSize)
	if err != nil {
		return err
	}
	file, err := yamlfile.Parse(o.inputs, data, yamlfile.Limits{Bytes: design.MaxFileSize, Depth: design.MaxNesting, Values: design.MaxValues})
	if err != nil {
		return err
	}
	for _, entry := range file.Root().Entries() {
		name := spelt(design.InputsName + "." + entry.Name)
		v := d.Input(strings.TrimPrefix(name, design.InputsName+"."))
		switch _, given := answers[name]; {
		case v == nil:
			entry.Key.Fail("there is no such input", `"lipari plan" lists them`)
		case given:
		case entry.Value.Kind() == yamlfile.List && v.Type == "list":
			answers[name], _ = entry.Value.Lines()
		case entry.Value.Kind() == yamlfile.List || entry.Value.Kind() == yamlfile.Map:
			answers[name] = entry.Value.YAML()
		default:
			answers[name], _ = entry.Value.Verbatim()
		}
	}
	return file.Problems.Err()
}
