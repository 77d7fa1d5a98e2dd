package solver

import (
	"slices"

	"github.com/lipari-deploy/lipari/internal/solver/internal/packing"
)

// sum is the form that counts the instances of the services.
func (c *compiled) sum(services ...int) *packing.Form {
	form := &packing.Form{PerItem: make([]int64, len(c.model.Items))}
	for _, s := range services {
		form.PerItem[c.item[s]]++
	}
	return form
}

func atLeast(form *packing.Form, n int) packing.Row {
	return packing.Row{Form: form, Low: int64(n), High: packing.Unbounded}
}

func atMost(form *packing.Form, n int) packing.Row {
	return packing.Row{Form: form, Low: -packing.Unbounded, High: int64(n)}
}

// addImplication makes a row over totals hold if a service has any instance.
func (c *compiled) addImplication(s int, row packing.Row) {
	if c.least[s] > 0 {
		c.model.Rows = append(c.model.Rows, row)
		return
	}
	c.model.Conditions = append(c.model.Conditions, func(totals []int) [][]packing.Row {
		var value int64
		for item, total := range totals {
			value += row.Form.PerItem[item] * int64(total)
		}
		if totals[c.item[s]] == 0 || row.Low <= value && value <= row.High {
			return nil
		}
		return [][]packing.Row{{atLeast(c.sum(s), 1), row}, {atMost(c.sum(s), 0)}}
	})
}

// addGlobalPort restricts the totals to exactly those for which the port's bindings exist.
func (c *compiled) addGlobalPort(p *port) {
	for _, d := range p.demands {
		if d.Count > 0 {
			c.addImplication(d.service, atLeast(c.sum(p.providerServices()...), d.Count))
		}
	}
	if !p.limited() {
		return
	}
	var watching []int
	for _, d := range p.demands {
		if d.All {
			watching = append(watching, d.service)
		}
	}
	watchers := c.sum(watching...)
	for _, q := range p.providers {
		if q.capacity < p.watchers(c.mostOf) {
			c.addImplication(q.service, atMost(watchers, q.capacity))
		}
	}
	if c.canRunOut(p) {
		c.model.Rows = append(c.model.Rows, c.capacityRow(p, 1, p.providers, 0, 0))
	}
	c.model.Conditions = append(c.model.Conditions, func(totals []int) [][]packing.Row {
		if level := p.overloaded(c.tally(totals)); level > 0 {
			return c.relieve(p, level, watchers, c.tally(totals))
		}
		return nil
	})
}

// canRunOut reports whether the plain sum of capacities is worth a row: every capacity is small
// enough to matter, and the sum is not ample whatever the totals.
func (c *compiled) canRunOut(p *port) bool {
	_, wanted := p.greediest(1, c.mostOf)
	for _, q := range p.providers {
		wanted -= q.capacity * c.least[q.service]
	}
	return wanted > 0 && !slices.ContainsFunc(p.providers, func(q provider) bool { return q.capacity > maxInstances })
}

// capacityRow says that the requirers of a level get their bindings from the tight providers'
// capacity, less the watchers, and from so many ample providers, which serve each requirer once.
func (c *compiled) capacityRow(p *port, level int, tight []provider, watchers, ample int) packing.Row {
	form := c.sum()
	for _, q := range tight {
		form.PerItem[c.item[q.service]] += int64(max(q.capacity-watchers, 0))
	}
	for _, d := range p.demands {
		if !d.All && d.Count >= level {
			form.PerItem[c.item[d.service]] -= int64(d.Count - ample)
		}
	}
	// Dividing by the common factor changes no answer, and keeps the coefficients small.
	var factor int64
	for _, coefficient := range form.PerItem {
		factor = packing.GCD(factor, max(coefficient, -coefficient))
	}
	for item := range form.PerItem {
		form.PerItem[item] /= max(factor, 1)
	}
	return atLeast(form, 0)
}

// relieve lists the ways out of an overload: more providers that can serve every requirer of the
// level, or fewer watchers, or neither, and then the condition is linear.
func (c *compiled) relieve(p *port, level int, watchers *packing.Form, count tally) [][]packing.Row {
	requirers, _ := p.greediest(level, count)
	watching := p.watchers(count)
	var tight []provider
	var others []int
	ample := 0
	for _, q := range p.providers {
		if q.capacity-watching < requirers {
			tight = append(tight, q)
		} else {
			others = append(others, q.service)
			ample += count(q.service)
		}
	}
	more := c.sum(others...)
	return [][]packing.Row{
		{atMost(more, ample), atLeast(watchers, watching), c.capacityRow(p, level, tight, watching, ample)},
		{atLeast(more, ample+1)},
		{atMost(more, ample), atMost(watchers, watching-1)},
	}
}
