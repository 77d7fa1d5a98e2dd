package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/lipari-deploy/lipari/internal/toscamodel"
	"github.com/lipari-deploy/lipari/internal/yamlfile"
)

const fetchTimeout = 30 * time.Second

// remote resolves a reference as an address. A remote file can refer only to other remote files.
func (f *File) remote(reference string) *File {
	address, err := url.Parse(reference)
	if err != nil {
		return nil
	}
	if f.address != nil {
		address = f.address.ResolveReference(address)
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	shown := *address
	shown.User, shown.RawQuery = nil, "" // Either may hold a credential.
	return &File{Name: shown.String(), path: address.String(), address: address}
}

func (f *File) fetch(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.address.String(), nil)
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid address", f.Name)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		if cause, ok := errors.AsType[*url.Error](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot fetch %s: %w", f.Name, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("cannot fetch %s: the server answered %d %s", f.Name, response.StatusCode, http.StatusText(response.StatusCode))
	}
	return yamlfile.ReadAll(f.Name, response.Body, toscamodel.MaxFileBytes)
}
