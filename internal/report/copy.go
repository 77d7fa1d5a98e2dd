package report

// A Copy is what came of copying a home to a team's database.
type Copy struct {
	Home     string `json:"home"`
	Database string `json:"database"`
	Rows     int64  `json:"rows"`
	// Bound names those of the deployments that only controllers with this home can reach.
	Deployments []string `json:"deployments"`
	Bound       []string `json:"bound"`
}
