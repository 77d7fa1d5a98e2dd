package nfsmount

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"github.com/lipari-deploy/lipari/internal/nfsmount/nfs3"
)

// drainTime is how long open files are still served after the unmount.
const drainTime = 3 * time.Second

// run serves the mount until ctx ends or somebody unmounts it.
func run(ctx context.Context, opts options, sup supervisor) error {
	failed := func(err error) error {
		return fmt.Errorf("cannot mount %s on %s: %w", opts.export, opts.mountpoint, err)
	}
	if err := checkMachine(opts.mountpoint); err != nil {
		return failed(err)
	}
	client, err := nfs3.Mount(ctx, opts.export, sup.report)
	if err != nil {
		return failed(err)
	}
	defer client.Close()
	// A dead mount stays until now, so that nothing writes to the directory under it during the wait for the server.
	if err := prepareMountpoint(opts.mountpoint, sup); err != nil {
		return failed(err)
	}
	lifetime, abandonCalls := context.WithCancel(context.WithoutCancel(ctx))
	defer abandonCalls()
	files := newFilesystem(lifetime, client, sup.log)
	defer files.removeAllHidden()
	server, err := fuse.NewServer(files, opts.mountpoint, mountOptions(opts.export, sup))
	if err != nil {
		return failed(err)
	}
	sup.report(fmt.Sprintf("mounted %s on %s", opts.export, opts.mountpoint))
	sup.notify(daemon.SdNotifyReady)
	return serve(ctx, server, opts.mountpoint, sup)
}

func checkMachine(mountpoint string) error {
	if os.Geteuid() != 0 {
		return errors.New("only root can mount; run this as root")
	}
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("%w; load the fuse module, or give the container this device", err)
	}
	device.Close()
	_, err = inspectMountpoint(mountpoint)
	return err
}

func mountOptions(export nfs3.Export, sup supervisor) *fuse.MountOptions {
	return &fuse.MountOptions{
		FsName:            export.String(),
		Name:              "lipari-nfs",
		Logger:            sup.log,
		DirectMountStrict: true,
		DirectMountFlags:  unix.MS_NOSUID | unix.MS_NODEV,
		AllowOther:        true,
		Options:           []string{"default_permissions"},
		MaxWrite:          nfs3.MaxTransfer,
		MaxBackground:     64,
		DisableXAttrs:     true,
		DisableSplice:     true,
		// Opening a file drops its pages; checking again at every read would cost a call each.
		DisabledCapabilities: fuse.CAP_AUTO_INVAL_DATA,
		// Names are not cached, so the kernel would look each one up again anyway.
		DisableReadDirPlus: true,
	}
}

func serve(ctx context.Context, server *fuse.Server, mountpoint string, sup supervisor) error {
	ended := make(chan struct{})
	go func() {
		server.Serve()
		close(ended)
	}()
	select {
	case <-ended:
		return fmt.Errorf("cannot go on serving %s: something else unmounted or aborted it; start this program again", mountpoint)
	case <-ctx.Done():
	}
	sup.notify(daemon.SdNotifyStopping)
	if err := unix.Unmount(mountpoint, unix.MNT_DETACH); err != nil {
		return fmt.Errorf("cannot unmount %s: %w", mountpoint, err)
	}
	select {
	case <-ended:
		sup.report("unmounted " + mountpoint)
	case <-time.After(drainTime):
		sup.report("unmounted " + mountpoint + ", cutting off the processes that still use it")
	}
	return nil
}
