package api

import (
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/lipari-deploy/lipari/internal/bundle"
	"github.com/lipari-deploy/lipari/internal/design"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/web/wire"
)

func (s server) readDesign(c echo.Context) (*design.Design, error) {
	body, err := readBody(c, design.MaxFileSize)
	if err != nil {
		return nil, err
	}
	return s.sentDesign(wire.PlanRequest{Design: string(body)})
}

// sentDesign puts a design together from a request. It opens no file.
func (s server) sentDesign(request wire.PlanRequest) (d *design.Design, err error) {
	if err := checkTarget(request.Target); err != nil {
		return nil, err
	}
	if request.Translation != nil {
		d, err = translatedDesign(request)
	} else {
		d, err = s.assistant.ParseDesign(request.File, []byte(request.Design))
	}
	if err != nil {
		return nil, err
	}
	d.Retarget(request.Target)
	if d.Enclosures = request.Enclosures; d.Enclosures == nil {
		return d, selfContained(d)
	}
	return d, nil
}

func checkTarget(kind string) error {
	if err := design.CheckTargetKind(kind); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	return nil
}

func translatedDesign(request wire.PlanRequest) (*design.Design, error) {
	t := request.Translation
	for hash, zipped := range t.Archives {
		if fmt.Sprintf("%x", sha256.Sum256(zipped)) != hash || bundle.Check(zipped) != nil {
			return nil, refuse(http.StatusBadRequest, "the archive %q is not a ZIP archive with that SHA-256", hash)
		}
	}
	// Its lines are not those of the template.
	d, err := design.Parse(request.File+" as a design", []byte(request.Design))
	if err != nil {
		return nil, err
	}
	d.Bundle = &design.Bundle{Components: t.Components, Archives: t.Archives, Notes: t.Notes, Obstacles: t.Obstacles}
	if len(t.Template) > 0 {
		d.Bundle.Original = &design.Original{File: request.File, Data: t.Template}
	}
	return d, nil
}

// selfContained refuses at once what a draft would be refused for only when it is planned.
func selfContained(d *design.Design) error {
	var problems diag.List
	for _, service := range d.Services {
		for _, setting := range service.Settings() {
			if setting.Env != "" || setting.File != "" {
				problems.Add(setting.ValueAt, "a design that is sent to the server cannot read its environment or files",
					"give the value of "+service.Name+"."+setting.Name+" itself, or leave it out")
			}
		}
	}
	return problems.Err()
}
