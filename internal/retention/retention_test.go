package retention

import (
	"slices"
	"testing"
	"time"
)

func TestEachRuleKeepsTheNewestOfItsPeriods(t *testing.T) {
	var times []time.Time
	for at := time.Date(2030, 1, 2, 15, 0, 0, 0, time.UTC); len(times) < 200; at = at.Add(-12 * time.Hour) {
		times = append(times, at)
	}
	for _, c := range []struct {
		policy Policy
		want   []string
	}{
		{Policy{}, []string{"01-02 15"}},
		{Policy{Last: 3}, []string{"01-02 15", "01-02 03", "01-01 15"}},
		{Policy{Within: 12 * time.Hour}, []string{"01-02 15", "01-02 03"}},
		{Policy{Daily: 3}, []string{"01-02 15", "01-01 15", "12-31 15"}},
		{Policy{Weekly: 2, Last: 2}, []string{"01-02 15", "01-02 03", "12-30 15"}},
		{Policy{Monthly: 3}, []string{"01-02 15", "12-31 15", "11-30 15"}},
		{Policy{Yearly: 9}, []string{"01-02 15", "12-31 15"}},
	} {
		var got []string
		for i, kept := range c.policy.Keeps(times) {
			if kept {
				got = append(got, times[i].Format("01-02 15"))
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v keeps %q, want %q", c.policy, got, c.want)
		}
	}
}
