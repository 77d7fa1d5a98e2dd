package assistant

import (
	"context"
	"path/filepath"

	"github.com/lipari-deploy/lipari/internal/gitcatalog"
	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

// catalogFolders fetches the catalogs that are given as git URLs.
func (o Options) catalogFolders(ctx context.Context) ([]string, error) {
	var folders []string
	for _, catalog := range o.Catalogs {
		source, err := gitcatalog.Parse(catalog)
		if source != nil {
			var cache string
			if cache, err = folder(o.Cache, "LIPARI_CACHE", "XDG_CACHE_HOME", ".cache"); err == nil {
				catalog, err = source.Fetch(ctx, filepath.Join(cache, "catalogs"))
			}
		}
		if err != nil {
			return nil, refuse("", "%v", err)
		}
		folders = append(folders, catalog)
	}
	return folders, nil
}

// CheckCatalogs loads the catalog as Open does, and reports also what its authors cannot have meant.
func CheckCatalogs(options Options) (*knowledgebase.Catalog, error) {
	folders, err := options.catalogFolders(context.Background())
	if err != nil {
		return nil, err
	}
	return knowledgebase.Audit(folders...)
}
