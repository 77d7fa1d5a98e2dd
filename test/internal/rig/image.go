//go:build linux

package rig

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

//go:embed image.sh
var imageRecipe string

// prepareGuests boots a first machine, for its network's namespace and to make the image: the path
// of an archive that turns a local machine into a cloud's.
func prepareGuests(ctx context.Context) (namespace *os.File, image string, err error) {
	if err := machines().Prepare(ctx, deployment); err != nil {
		return nil, "", err
	}
	first, err := newMachine("first")
	if err == nil {
		err = first.powerOn(ctx)
	}
	if err == nil {
		image, err = ensureImage(ctx, first)
	}
	if err != nil {
		return nil, "", err
	}
	conn, err := machines().Dial(ctx, first.handle, sshPort)
	if err != nil {
		return nil, "", err
	}
	defer conn.Close()
	if namespace, err = namespaceOf(conn); err != nil {
		return nil, "", err
	}
	return namespace, image, first.destroy()
}

func ensureImage(ctx context.Context, m *machine) (string, error) {
	installed, err := m.output(ctx, sshPort, "cat /var/lib/dpkg/status", nil)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(imageRecipe + installed))
	path := filepath.Join(os.Getenv("LIPARI_CACHE"), "rig", fmt.Sprintf("cloud-init-%x.tar", sum[:8]))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	fmt.Println("installing cloud-init in the guests' image, which happens once")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(m.run(ctx, sshPort, imageRecipe, nil, file), file.Sync(), file.Close()); err != nil {
		return "", fmt.Errorf("cannot make the guests' image: %w", err)
	}
	return path, os.Rename(file.Name(), path)
}
