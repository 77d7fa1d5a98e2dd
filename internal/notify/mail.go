package notify

import (
	"cmp"
	"context"
	"fmt"
	"net"
	netmail "net/mail"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/lipari-deploy/lipari/internal/report"
)

// implicitTLSPort is the one on which a relay speaks TLS from the start.
const implicitTLSPort = 465

type mailer struct {
	host, from string
	to         []string
	options    []mail.Option
}

func newMailer(setting func(string) string) (Channel, error) {
	m := mailer{host: setting("smtp_host")}
	recipients, err := netmail.ParseAddressList(strings.NewReplacer("\n", ",", ";", ",").Replace(strings.TrimSpace(setting("mail"))))
	if err != nil {
		return nil, &BadSetting{"mail", "must be a list of mail addresses"}
	}
	for _, recipient := range recipients {
		m.to = append(m.to, recipient.String())
	}
	port, err := strconv.ParseUint(cmp.Or(setting("smtp_port"), "587"), 10, 16)
	if err != nil || port == 0 {
		return nil, &BadSetting{"smtp_port", "must be from 1 to 65535"}
	}
	m.from, m.options = cmp.Or(setting("from"), recipients[0].Address), []mail.Option{mail.WithTimeout(patience), mail.WithPort(int(port))}
	login := mail.SMTPAuthAutoDiscover
	switch {
	case port == implicitTLSPort:
		m.options = append(m.options, mail.WithSSL())
	case m.host == "localhost" || net.ParseIP(m.host).IsLoopback():
		// Nothing leaves this host, whose own relay seldom has a certificate for that name.
		m.options, login = append(m.options, mail.WithTLSPolicy(mail.NoTLS)), mail.SMTPAuthPlainNoEnc
	}
	if user := setting("smtp_user"); user != "" {
		m.options = append(m.options, mail.WithSMTPAuth(login), mail.WithUsername(user), mail.WithPassword(setting("smtp_password")))
	}
	return m, nil
}

func (m mailer) Send(ctx context.Context, alert report.Alert) error {
	if err := m.send(ctx, alert); err != nil {
		return fmt.Errorf("cannot send mail through %s: %w", m.host, err)
	}
	return nil
}

func (m mailer) send(ctx context.Context, alert report.Alert) error {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := cmp.Or(message.FromFormat("Lipari", m.from), message.To(m.to...)); err != nil {
		return err
	}
	message.Subject(headline(alert))
	message.SetDateWithValue(alert.Time)
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, prose(alert)+"\n")
	client, err := mail.NewClient(m.host, m.options...)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return client.DialAndSendWithContext(ctx, message)
}
