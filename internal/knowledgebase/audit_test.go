package knowledgebase

import "testing"

func TestTheBuiltInCatalogPassesItsOwnCheck(t *testing.T) {
	if _, err := Audit(); err != nil {
		t.Error(err)
	}
}
