package executor

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"

	"github.com/lipari-deploy/lipari/internal/inventory"
	"github.com/lipari-deploy/lipari/internal/launcher"
	"github.com/lipari-deploy/lipari/internal/render"
	"github.com/lipari-deploy/lipari/internal/schedule"
	"github.com/lipari-deploy/lipari/internal/target"
)

// intendStorage records the layout's new volumes, and what it changes in running instances without
// a step: their resources, and which volume is theirs. The caller holds the mutex.
func (x *Executor) intendStorage() (records []inventory.Record) {
	for _, wanted := range x.Renderer.Layout.Volumes {
		if x.inv.Volumes[wanted.Name] == nil {
			v := *wanted
			x.inv.Volumes[v.Name], records = &v, append(records, &v)
		}
	}
	for _, wanted := range x.Renderer.Layout.Instances {
		i := x.inv.Instances[wanted.Name]
		reassigned := i.Volume != wanted.Volume && (wanted.Volume != "" || i.Mount == nil)
		if reassigned {
			i.Volume, i.Heir = wanted.Volume, wanted.Heir
		}
		if reassigned || !maps.Equal(i.Resources, wanted.Resources) {
			i.Resources, records = wanted.Resources, append(records, i)
		}
	}
	return records
}

func (e *execution) onVolume(ctx context.Context) error {
	switch e.step.Do {
	case schedule.Attach:
		return e.attach(ctx)
	case schedule.Mount, schedule.Vacate:
		return e.mount(ctx)
	case schedule.HandOver:
		return e.handOver(ctx)
	case schedule.Detach:
		v := e.amendVolume(func(v *inventory.Volume) { v.Machine = "" })
		return e.call(ctx, v.Target, providerTimeout, func(ctx context.Context, t *target.Target) error {
			return t.Volumes.DetachVolume(ctx, e.Credentials.Deployment, v.Name)
		})
	}
	return e.discard(ctx)
}

// amendVolume changes the record of the step's volume, and returns a copy.
func (e *execution) amendVolume(change func(*inventory.Volume)) (v inventory.Volume) {
	e.locked(func() {
		record := e.inv.Volumes[e.step.Key]
		change(record)
		e.Journal.Put(record)
		v = *record
	})
	return v
}

func (e *execution) attach(ctx context.Context) error {
	m := e.machine(e.step.Machine)
	v := e.amendVolume(func(v *inventory.Volume) {
		if v.Token == "" {
			v.Token, v.Zone = rand.Text(), m.Zone
		}
	})
	// One that is about to be vacated is in no layout.
	wanted := e.Renderer.Layout.Volume(v.Name)
	if wanted == nil {
		wanted = &v
	}
	return e.call(ctx, v.Target, bootTimeout, func(ctx context.Context, t *target.Target) error {
		made, err := t.Volumes.AttachVolume(ctx, launcher.VolumeOrder{
			Deployment: e.Credentials.Deployment, Name: v.Name, Token: v.Token, GiB: wanted.GiB, Machine: m.Name, Zone: m.Zone, Existing: v.Made,
		}, e.waiting)
		if err != nil {
			return err
		}
		e.amendVolume(func(v *inventory.Volume) {
			v.Made, v.Machine, v.Devices, v.Encrypted = true, m.Name, made.Devices, made.Encrypted
			v.GiB, v.Cents, v.Estimated = wanted.GiB, wanted.Cents, wanted.Estimated
		})
		if wanted.Encrypted && !made.Encrypted {
			return fmt.Errorf("the plan promised an encrypted volume, and %s made one that is not; to use it as it is, run the command again", v.Target)
		}
		return nil
	})
}

func (e *execution) mount(ctx context.Context) error {
	wanted, vacate := e.Renderer.Layout.Instance(e.step.Instance), e.step.Do == schedule.Vacate
	a := application{machine: wanted.Machine, force: true}
	var err error
	e.locked(func() {
		instance, v := e.inv.Instances[wanted.Name], e.inv.Volumes[e.step.Key]
		if !vacate {
			v.Folders = e.Renderer.Layout.Volume(v.Name).Folders
		}
		if a.work, err = e.Renderer.Mount(wanted, v, vacate); err != nil {
			return
		}
		if instance.Mount == nil {
			instance.Mount = &inventory.Applied{}
		}
		// An earlier attempt's success says nothing of what is mounted now.
		instance.Mount.Attempt = nil
		a.applied, a.record = instance.Mount, instance
		a.succeeded = func() {
			if v.Filled = !vacate; vacate {
				instance.Storage = inventory.Storage{}
			}
			e.Journal.Put(v, instance)
		}
	})
	if err != nil {
		return err
	}
	return e.apply(ctx, a)
}

func (e *execution) handOver(ctx context.Context) error {
	var work *render.Work
	e.locked(func() {
		if old := e.inv.Instances[e.step.Instance]; old != nil && old.Mount != nil {
			old.Mount.Digest, work = "", render.HandOver(old, e.inv.Volumes[e.step.Key])
			e.Journal.Put(old)
		}
	})
	if work == nil {
		return nil
	}
	return e.performOn(ctx, e.step.Machine, work)
}

// unmount clears a machine that stays of what the volume of a departing instance needed.
func (e *execution) unmount(ctx context.Context) error {
	var mount *inventory.Applied
	e.locked(func() {
		if instance := e.inv.Instances[e.step.Instance]; instance.Mount != nil && e.Renderer.Layout.Machine(instance.Machine) != nil {
			mount, instance.Mount.Digest = instance.Mount, ""
			e.Journal.Put(instance)
		}
	})
	if mount == nil {
		return nil
	}
	return e.undo(ctx, mount.Undo)
}

func (e *execution) discard(ctx context.Context) error {
	// From here on it may be gone, so no later plan counts on it.
	v := e.amendVolume(func(v *inventory.Volume) { v.Made, v.Filled, v.Machine = false, false, "" })
	err := e.call(ctx, v.Target, providerTimeout, func(ctx context.Context, t *target.Target) error {
		return t.Volumes.DeleteVolume(ctx, e.Credentials.Deployment, v.Name)
	})
	if err == nil {
		e.locked(func() {
			delete(e.inv.Volumes, v.Name)
			e.Journal.Delete(&v)
		})
	}
	return err
}
