package filler

import (
	"errors"
	"slices"

	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/offsite"
	"github.com/lipari-deploy/lipari/internal/secret"
	"github.com/lipari-deploy/lipari/internal/topology"
)

// The names of the password of the backups, and of a generated one that is set aside while another is given.
const (
	BackupPassword          = design.BackupsName + ".password"
	GeneratedBackupPassword = design.BackupsName + ".generated_password"
)

// A backupVariable is a variable whose value may need a closer look.
type backupVariable struct {
	knowledgebase.Variable
	secret bool
	tidy   func(string) (string, error)
}

func backupVariables(b *design.Backups) []backupVariable {
	variable := func(name string, kind knowledgebase.VariableType, ask, help string) knowledgebase.Variable {
		return knowledgebase.Variable{Name: name, Type: kind, Ask: ask, Help: help}
	}
	password := backupVariable{Variable: knowledgebase.Variable{Name: "password", Type: knowledgebase.Secret, Generate: true}}
	if b.OverSSH() {
		return []backupVariable{
			password,
			{variable("key", knowledgebase.Lines, "Which private SSH key logs in to the backup host?",
				"The machines keep it, so make one for this alone, with no passphrase."), true, offsite.TidyPrivateKey},
			{variable("host_key", knowledgebase.Lines, "What is the backup host's public key?",
				"It is the line in /etc/ssh/ssh_host_ed25519_key.pub on that host."), false, offsite.TidyHostKeys},
		}
	}
	const help = "The machines keep it, so let it reach the bucket of the backups and nothing else."
	variables := []backupVariable{
		password,
		{Variable: variable("access_key", knowledgebase.Text, "What is the ID of the access key for the backups?", help)},
		{Variable: variable("secret_key", knowledgebase.Secret, "What is the secret of that access key?", help)},
	}
	if slices.ContainsFunc(b.Set, func(s design.Setting) bool { return s.Name == "ca" }) {
		variables = append(variables, backupVariable{Variable: variable("ca", knowledgebase.Lines, "", ""), tidy: offsite.TidyCertificates})
	}
	return variables
}

// backups fills the password and the credentials, as if they were the variables of a service.
func (f *filling) backups() {
	b := f.design.Backups
	if b == nil {
		return
	}
	holder := &topology.Service{
		Name: design.BackupsName, Component: &knowledgebase.Component{Name: design.BackupsName}, Listed: &design.Service{Set: b.Set},
	}
	for _, v := range backupVariables(b) {
		sl := slot{service: holder, key: v.Name, variable: &v.Variable}
		value := f.find(sl)
		if v.tidy != nil && value.Origin != Missing {
			text, err := v.tidy(value.Text.Reveal())
			if value.Text = secret.New(text); err != nil {
				var at diag.Position
				if setting := settingFor(sl); setting != nil {
					at = setting.ValueAt
				}
				f.problems.Add(at, sl.name()+" "+err.Error(), "")
			}
		}
		value.Name, value.Secret, value.Question = sl.name(), v.secret || v.Type == knowledgebase.Secret, question(sl)
		f.values.add(value)
	}
	f.keepGeneratedPassword()
}

// keepGeneratedPassword sets a generated password aside while another is given, and takes it up again
// after. The other may be a mistake, and the backups so far open with nothing else.
func (f *filling) keepGeneratedPassword() {
	generated, _ := f.Previous.Get(GeneratedBackupPassword)
	if previous, _ := f.Previous.Get(BackupPassword); generated.Name == "" && previous.Origin == FromGenerator {
		generated = previous
	}
	switch now := &f.values.list[f.values.index[BackupPassword]]; {
	case generated.Name == "":
	case now.Origin == FromGenerator:
		now.Text = generated.Text
	default:
		f.values.add(Value{Name: GeneratedBackupPassword, Text: generated.Text, Secret: true, Origin: FromGenerator})
	}
}

// BackupAccess reads the password and the credentials of a destination that the named file on this
// host gives. It makes up no password: if the file names none, it takes the one given.
func BackupAccess(b *design.Backups, file string, password secret.Text) (*Values, error) {
	f := &filling{Sources: Sources{Local: true}, design: &design.Design{File: file, Backups: b}, values: NewValues(nil)}
	if password.Reveal() != "" {
		f.Answers = map[string]string{BackupPassword: password.Reveal()}
	}
	f.backups()
	for _, q := range f.questions {
		f.problems.Add(b.At, "there is no value for "+q.ID, "give it here")
	}
	if err := f.problems.Err(); err != nil {
		return nil, err
	}
	if value, _ := f.values.Get(BackupPassword); value.Origin == FromGenerator {
		return nil, ErrNoBackupPassword
	}
	return f.values, nil
}

// ErrNoBackupPassword is the error of BackupAccess when nothing gives the password.
var ErrNoBackupPassword = errors.New("the password of the backups is not given")
