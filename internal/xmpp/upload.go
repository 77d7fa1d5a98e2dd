package xmpp

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"
)

type slotRequest struct {
	XMLName xml.Name `xml:"urn:xmpp:http:upload:0 request"`
	Name    string   `xml:"filename,attr"`
	Size    int      `xml:"size,attr"`
	Type    string   `xml:"content-type,attr"`
}

type slot struct {
	Put struct {
		URL     string `xml:"url,attr"`
		Headers []struct {
			Name  string `xml:"name,attr"`
			Value string `xml:",chardata"`
		} `xml:"header"`
	} `xml:"put"`
	Get struct {
		URL string `xml:"url,attr"`
	} `xml:"get"`
}

// A File is something to upload.
type File struct {
	Name, MediaType string
	Data            []byte
}

// Upload puts a file on a server's upload service (XEP-0363), and returns where to fetch it.
func (c *Conn) Upload(ctx context.Context, server JID, f File) (url string, err error) {
	service := c.service(ctx, server, nsUpload)
	if service == "" {
		return "", fmt.Errorf("cannot upload %s: %s has no upload service", f.Name, server)
	}
	answer, err := c.ask(ctx, service, "get", slotRequest{Name: f.Name, Size: len(f.Data), Type: f.MediaType})
	if err != nil {
		return "", fmt.Errorf("cannot upload %s: %w", f.Name, err)
	}
	if answer.Slot == nil {
		return "", fmt.Errorf("cannot upload %s: %s gave no place for it", f.Name, service)
	}
	if err := c.put(ctx, answer.Slot, f); err != nil {
		return "", fmt.Errorf("cannot upload %s: %w", f.Name, err)
	}
	return answer.Slot.Get.URL, nil
}

func (c *Conn) put(ctx context.Context, place *slot, f File) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPut, place.Put.URL, bytes.NewReader(f.Data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", f.MediaType)
	for _, header := range place.Put.Headers {
		switch http.CanonicalHeaderKey(header.Name) {
		case "Authorization", "Cookie", "Expires": // XEP-0363 allows no others.
			request.Header.Add(header.Name, strings.NewReplacer("\r", "", "\n", "").Replace(header.Value))
		}
	}
	transport := &http.Transport{
		TLSClientConfig:   &tls.Config{RootCAs: c.login.RootCAs, MinVersion: tls.VersionTLS12},
		DisableKeepAlives: true,
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the server answered %s", response.Status)
	}
	return nil
}
