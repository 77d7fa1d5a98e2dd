package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/lipari-deploy/lipari/internal/report"
)

// A webhook's path is often its credential, so no message repeats it.
type webhook struct{ address *url.URL }

func newWebhook(address string) (Channel, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, &BadSetting{"webhook", `must be a URL that starts with "https://" or "http://"`}
	}
	return webhook{parsed}, nil
}

// chatMarkup keeps what a machine printed from becoming a mention or a link in a team's chat.
var chatMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (w webhook) Send(ctx context.Context, alert report.Alert) error {
	body, err := json.Marshal(struct {
		Text  string       `json:"text"`
		Alert report.Alert `json:"alert"`
	}{chatMarkup.Replace(prose(alert)), alert})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.String(), bytes.NewReader(body))
	if err != nil {
		return w.failure(err)
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return w.failure(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return w.failure(errors.New("it answered " + response.Status))
	}
	return nil
}

func (w webhook) failure(err error) error {
	if withAddress, ok := errors.AsType[*url.Error](err); ok {
		err = withAddress.Err
	}
	return fmt.Errorf("cannot call the webhook at %s: %w", w.address.Host, err)
}
