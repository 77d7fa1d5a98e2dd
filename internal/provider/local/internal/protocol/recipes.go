package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/launcher"
)

func (f Folder) recipesPath(name string) string {
	return filepath.Join(string(f), "recipes", name+".json")
}

// WriteRecipes keeps what a machine's layers are built from, which may not fit in a message, and
// returns the name by which an order refers to it.
func (f Folder) WriteRecipes(recipes []launcher.Layer) (string, error) {
	encoded, err := json.Marshal(recipes)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(encoded)
	name := hex.EncodeToString(sum[:])
	if _, err := f.ReadRecipes(name); err == nil {
		return name, nil
	}
	folder := filepath.Dir(f.recipesPath(name))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	// Machines that are alike write the same file at the same time.
	file, err := os.CreateTemp(folder, "new")
	if err != nil {
		return "", err
	}
	return name, replaceWith(file, encoded, f.recipesPath(name))
}

// ReadRecipes returns what WriteRecipes kept.
func (f Folder) ReadRecipes(name string) (recipes []launcher.Layer, err error) {
	encoded, err := os.ReadFile(f.recipesPath(name))
	if err == nil {
		err = json.Unmarshal(encoded, &recipes)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read what the layers are built from: %w", err)
	}
	return recipes, nil
}
