package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A verb is a command of plain chat.
type verb struct {
	// usage is the name, and then the arguments. Those in brackets may be left out.
	usage, help string
	role        role
	run         func(t *turn, ctx context.Context, args []string) (string, error)
}

func verbs() []verb {
	return []verb{
		{"deploy [COMPONENT] [on TARGET]", "design a deployment, a question at a time", operator, (*turn).deploy},
		{"change NAME", "go through its questions again", operator, (*turn).change},
		{"scale NAME SERVICE NUMBER", "change the number of replicas", operator, (*turn).scale},
		{"repair NAME", "mend what has gone wrong", operator, (*turn).repair},
		{"update [NAME]", "take the catalog's newer components", operator, (*turn).update},
		{"upgrade NAME", "install updates, and reboot one machine at a time", operator, (*turn).upgrade},
		{"repack [NAME]", "move instances to cheaper machines", operator, (*turn).repack},
		{"rotate NAME [SECRET…]", "generate secrets anew, or list those that can be", operator, (*turn).rotate},
		{"run NAME [SERVICE] [OPERATION] [INSTANCE]", "run an operation, or list them", operator, (*turn).operate},
		{"backup NAME", "save its data", operator, (*turn).backup},
		{"backups [NAME]", "list what is saved", operator, (*turn).backups},
		{"restore NAME [from BACKUP]", "replace its data", operator, (*turn).restore},
		{"retry NAME", "carry on after a failure", operator, (*turn).retry},
		{"stop NAME", "stop the run that is under way", operator, (*turn).stop},
		{"down NAME", "remove it", operator, (*turn).down},
		{"design TEXT…", "deploy a design file, given on the lines that follow", operator, (*turn).design},
		{"report NAME [to ROOM]", `report its runs and alerts to a room, or "to nobody"`, operator, (*turn).report},
		{"drafts", "list unfinished designs, from any front end", operator, (*turn).drafts},
		{"resume DRAFT", "take one up", operator, (*turn).resume},
		{"discard DRAFT", "remove one", operator, (*turn).discard},
		{"deployments", "list them", viewer, (*turn).status},
		{"status [NAME]", "check its machines", viewer, (*turn).status},
		{"alerts", "list those that are in trouble", viewer, (*turn).alerts},
		{"graph NAME", "draw it", viewer, (*turn).graph},
		{"logs NAME", "show its last run", viewer, (*turn).logs},
		{"watch NAME", "follow its last run", viewer, (*turn).follow},
		{"why [NAME]", "say what its rules and replicas cost", viewer, (*turn).why},
		{"policy [NAME] [TEXT…]", "verify its scheduling policy, or a script on the lines that follow", viewer, (*turn).policy},
		{"catalog [COMPONENT]", "show what can be deployed", viewer, (*turn).catalog},
		{"defaults", "take the default for the remaining questions", operator, (*turn).defaults},
		{"variables [NAME]", "list the values of a deployment, or of the design at hand", operator, (*turn).variables},
		{"set VARIABLE [VALUE…]", "change one", operator, (*turn).set},
		{"review", "show the question or the plan again", operator, (*turn).review},
		{"back", "return to the question before", operator, (*turn).back},
		{"cancel", "drop the dialogue", operator, (*turn).cancel},
		{"help", "show this", viewer, (*turn).help},
	}
}

var synonyms = map[string]string{"hi": "help", "hello": "help", "list": "deployments", "catalogue": "catalog", "log": "logs"}

func (v *verb) name() string { return strings.Fields(v.usage)[0] }

// takes says whether the number of arguments fits the usage.
func (v *verb) takes(args []string) bool {
	required, _, _ := strings.Cut(v.usage, "[")
	return len(args) >= len(strings.Fields(required))-1 && (len(args) < len(strings.Fields(v.usage)) || strings.Contains(v.usage, "…"))
}

func findVerb(word string) *verb {
	all := verbs()
	if i := slices.IndexFunc(all, func(v verb) bool { return v.name() == word || v.name() == synonyms[word] }); i >= 0 {
		return &all[i]
	}
	return nil
}

func verbNames() []string {
	var names []string
	for _, v := range verbs() {
		names = append(names, v.name())
	}
	return names
}

// errUsage is a verb's way to have its usage shown.
var errUsage = errors.New("usage")

func (t *turn) obey(ctx context.Context, v *verb) (string, error) {
	if t.role < v.role {
		return "", errors.New(viewersOnlyLook)
	}
	answer, err := "", errUsage
	if v.takes(t.words[1:]) {
		answer, err = v.run(t, ctx, t.words[1:])
	}
	if errors.Is(err, errUsage) {
		return fmt.Sprintf("Say it like this: %s", v.usage), nil
	}
	return answer, err
}

func (t *turn) help(ctx context.Context, _ []string) (string, error) {
	var lines []string
	for _, v := range verbs() {
		if t.role >= v.role {
			lines = append(lines, v.usage+": "+v.help)
		}
	}
	if _, q, _ := t.dialogue.Current(ctx); q != nil && t.role == operator {
		lines = append(lines, "", "Now: "+q.Text, q.Help, "Put an answer in quotes if it looks like a command.")
	}
	return strings.Join(lines, "\n"), nil
}
