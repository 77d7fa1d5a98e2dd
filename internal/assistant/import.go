package assistant

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/lipari-deploy/lipari/internal/agent"
	"github.com/lipari-deploy/lipari/internal/diag"
	"github.com/lipari-deploy/lipari/internal/holding"
	"github.com/lipari-deploy/lipari/internal/intake"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/report"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/topology"
	"github.com/lipari-deploy/lipari/internal/units"
)

const (
	// dumpFormat is the format of the parts that can load a dump, named after their port.
	dumpFormat = "mysql"
	// trialVariable asks a script that loads a part to judge the data and replace nothing.
	trialVariable = "LIPARI_TRIAL"
	// prefixVariable tells an import's scripts what comes before the names of the dump's tables.
	prefixVariable = "LIPARI_TABLE_PREFIX"
)

// An ImportRequest asks for files on this host to replace a service's data.
type ImportRequest struct {
	Deployment, Service string
	// Sources holds a path for each import that is wanted, by the name that the component gives it.
	Sources map[string]string
	// OldURL is where the site was, if its data does not say.
	OldURL string
}

// An arrival is what one holding is to be replaced with.
type arrival struct {
	into  *holding.Holding
	what  string
	write func(context.Context, io.Writer) error
}

// An importation is a restoration from other sources than a backup.
type importation struct {
	restoration
	service  *topology.Service
	holdings []*holding.Holding
	arrivals []arrival
	// after is what the component does with the loaded data, and prefix is that of any dump.
	after    []knowledgebase.Action
	prefix   string
	warnings []string
}

// PlanImport reads every source in full, and plans their import for Start, which needs AllowDataLoss.
func (a *Assistant) PlanImport(ctx context.Context, r ImportRequest) (*Plan, error) {
	p, err := a.standing(ctx, r.Deployment)
	if err != nil {
		return nil, err
	}
	x := &importation{restoration: restoration{Plan: p, rendering: p.renderer()}}
	if x.service, err = p.service(r.Service); err != nil {
		return nil, err
	}
	if x.holdings, err = p.holdings(); err != nil {
		return nil, err
	}
	if err := x.readSources(ctx, r.Sources); err != nil {
		return nil, err
	}
	if err := p.lookAround(ctx); err != nil {
		return nil, err
	}
	if err := x.addImportSteps(r.OldURL); err != nil {
		return nil, err
	}
	p.describeErrand(report.Restoring, "Importing into "+p.before.stored.Name, func(r *report.Plan) {
		r.Warnings = x.warnings
		for _, arriving := range x.arrivals {
			r.DataLoss = append(r.DataLoss, arriving.into.Name()+" is replaced with "+arriving.what)
		}
	})
	a.backUpBeforeRestore(ctx, p)
	return p, nil
}

func (x *importation) readSources(ctx context.Context, sources map[string]string) error {
	imports := x.service.Component.Imports
	var names, offers []string
	for _, i := range imports {
		names, offers = append(names, i.Name), append(offers, "\n  "+i.Name+"=PATH: "+i.Help)
	}
	switch {
	case len(imports) == 0:
		return refuse("", "%s has nothing to import", x.service.Title())
	case len(sources) == 0:
		return refuse("", "say what to import into %s:%s", x.service.Name, strings.Join(offers, ""))
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !slices.Contains(names, name) {
			return refuse(diag.Suggest(name, names), "%s cannot import %q", x.service.Name, name)
		}
	}
	for i := range imports {
		path, given := sources[imports[i].Name]
		if !given {
			continue
		}
		read := x.readFolder
		if imports[i].Dump != "" {
			read = x.readDump
		}
		if err := read(ctx, &imports[i], path); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return refuse("", "cannot import %s as the %s of %s: %v", path, imports[i].Name, x.service.Name, err)
		}
		x.after = append(x.after, imports[i].After...)
	}
	for _, h := range x.holdings {
		if h.Owner == x.service && !slices.ContainsFunc(x.arrivals, func(a arrival) bool { return a.into == h }) {
			x.warnings = append(x.warnings, h.Name()+" stays as it is")
		}
	}
	return nil
}

func (x *importation) holding(label string) *holding.Holding {
	if at := slices.IndexFunc(x.holdings, func(h *holding.Holding) bool { return h.Owner == x.service && h.Label == label }); at >= 0 {
		return x.holdings[at]
	}
	return nil
}

func (x *importation) readDump(ctx context.Context, wanted *knowledgebase.Import, path string) error {
	into := x.holding(wanted.Dump)
	if into == nil || into.Part.Format != dumpFormat {
		return fmt.Errorf("what meets its requirement %q cannot load a MySQL dump", wanted.Dump)
	}
	dump, err := intake.ReadDump(ctx, path, wanted)
	if err != nil {
		return err
	}
	x.arrivals = append(x.arrivals, arrival{into, fmt.Sprintf("the %d tables of %s", dump.Tables, path), dump.Write})
	x.prefix, x.warnings = dump.Prefix, append(x.warnings, dump.Warnings...)
	return nil
}

func (x *importation) readFolder(ctx context.Context, wanted *knowledgebase.Import, path string) error {
	folder, err := intake.ReadFolder(ctx, path, wanted)
	if err != nil {
		return err
	}
	for _, share := range wanted.Into {
		if size, gets := folder.Sizes[share.Part]; gets {
			x.arrivals = append(x.arrivals, arrival{
				x.holding(share.Part), fmt.Sprintf("%d of the files in %s (%s)", size.Files, path, units.FormatSize(size.Bytes)),
				func(ctx context.Context, w io.Writer) error { return folder.Write(ctx, share.Part, w) },
			})
		}
	}
	x.warnings = append(x.warnings, folder.Warnings...)
	return nil
}

// addImportSteps orders the steps as a restore does. Only the first changes nothing.
func (x *importation) addImportSteps(oldURL string) error {
	var loads []load
	for _, a := range x.arrivals {
		loads = append(loads, load{report.BackupPart{URL: oldURL}, a.into})
	}
	if err := x.addTrial(); err != nil {
		return err
	}
	return x.whilePaused(loads, func() error {
		for _, a := range x.arrivals {
			loading := func(work *render.Work) schedule.Step { return schedule.Step{Errand: sending(a, work)} }
			if err := x.addLoad("import", a.into, loading); err != nil {
				return err
			}
		}
		return x.addAdoption()
	})
}

// addTrial lets the server judge a dump while the site still runs, if its script knows how.
func (x *importation) addTrial() error {
	at := slices.IndexFunc(x.arrivals, func(a arrival) bool { return strings.Contains(a.into.Part.Load.Script.Text, trialVariable) })
	if at < 0 {
		x.then(schedule.Step{Step: report.Step{Do: "verify", Title: "try reading the files"}, Errand: func(ctx context.Context, _ schedule.Runner) error {
			for _, a := range x.arrivals {
				if err := a.write(ctx, io.Discard); err != nil {
					return err
				}
			}
			return nil
		}})
		return nil
	}
	a := x.arrivals[at]
	best, err := x.bestCopy(a.into)
	if err != nil {
		return err
	}
	work, err := x.rendering.Part(best.Instance, best.Binding, a.into.Part, agent.StreamIn)
	if err != nil {
		return err
	}
	setEnv(work, trialVariable, "true")
	title := "try the new " + a.into.Name() + " on " + best.Instance.Name + ", beside the old"
	x.then(schedule.Step{Step: stepOn(best.Instance, "verify", title), Errand: sending(a, work)})
	return nil
}

// sending breaks the stream off if its source fails, so that the script takes no part for the whole.
func sending(a arrival, work *render.Work) schedule.Errand {
	return func(ctx context.Context, r schedule.Runner) error {
		from, to := io.Pipe()
		written := make(chan error, 1)
		go func() {
			err := a.write(ctx, to)
			to.CloseWithError(err)
			written <- err
		}()
		work.Task.Transfer = &agent.Transfer{From: io.TeeReader(from, meter("sent", r.Busy))}
		err := r.Perform(ctx, work)
		from.Close()
		if cause := <-written; cause != nil && !errors.Is(cause, io.ErrClosedPipe) && ctx.Err() == nil {
			return fmt.Errorf("cannot read %s: %w", a.what, cause)
		}
		return err
	}
}

func (x *importation) addAdoption() error {
	if len(x.after) == 0 {
		return nil
	}
	oldest := x.layout.Replicas(x.service.Name)[0]
	work, err := x.rendering.Actions(oldest, "what "+oldest.Name+" does after an import", x.after, nil, render.DataTimeout)
	if err != nil {
		return err
	}
	setEnv(work, prefixVariable, x.prefix)
	x.then(schedule.Step{Step: stepOn(oldest, "run", "fit the data to "+x.service.Name), Work: work})
	return nil
}
