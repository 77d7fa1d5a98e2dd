package intake

import (
	"testing"

	"github.com/lipari-deploy/lipari/internal/testseed"
)

func TestMain(m *testing.M) { testseed.Main(m) }
