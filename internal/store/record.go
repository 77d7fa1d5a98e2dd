package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/lipari-deploy/lipari/internal/inventory"
)

// The kinds of record, as they are stored.
const (
	machineKind  = "machine"
	dutyKind     = "duty"
	instanceKind = "instance"
	volumeKind   = "volume"
	bindingKind  = "binding"
	endpointKind = "endpoint"
	firewallKind = "firewall"
	addressKind  = "address"
	dnsKind      = "dns"
)

type recordID struct{ kind, name string }

func identify(r inventory.Record) recordID {
	id := recordID{name: r.Key()}
	switch r.(type) {
	case *inventory.Machine:
		id.kind = machineKind
	case *inventory.Duty:
		id.kind = dutyKind
	case *inventory.Instance:
		id.kind = instanceKind
	case *inventory.Volume:
		id.kind = volumeKind
	case *inventory.Binding:
		id.kind = bindingKind
	case *inventory.Address:
		id.kind = addressKind
	case *inventory.DNSRecord:
		id.kind = dnsKind
	case *inventory.Endpoint:
		id.kind = endpointKind
	case *inventory.Firewall:
		id.kind = firewallKind
	}
	return id
}

// Inventory returns a deployment's records.
func (s *Store) Inventory(ctx context.Context, deployment string) (*inventory.Inventory, error) {
	inv := inventory.New()
	_, err := collect(ctx, s, func(rows *sql.Rows) (struct{}, error) {
		var id recordID
		var sealed []byte
		if err := rows.Scan(&id.kind, &id.name, &sealed); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, restore(inv, s.key, id, sealed)
	}, `SELECT kind, name, sealed FROM records WHERE deployment = $1`, deployment)
	return inv, err
}

func restore(inv *inventory.Inventory, key *dataKey, id recordID, sealed []byte) (err error) {
	switch id.kind {
	case machineKind:
		inv.Machines[id.name], err = unseal[inventory.Machine](key, sealed)
	case dutyKind:
		inv.Duties[id.name], err = unseal[inventory.Duty](key, sealed)
	case instanceKind:
		inv.Instances[id.name], err = unseal[inventory.Instance](key, sealed)
	case volumeKind:
		inv.Volumes[id.name], err = unseal[inventory.Volume](key, sealed)
	case bindingKind:
		inv.Bindings[id.name], err = unseal[inventory.Binding](key, sealed)
	case addressKind:
		inv.Addresses[id.name], err = unseal[inventory.Address](key, sealed)
	case dnsKind:
		inv.DNSRecords[id.name], err = unseal[inventory.DNSRecord](key, sealed)
	case endpointKind:
		inv.Endpoints[id.name], err = unseal[inventory.Endpoint](key, sealed)
	case firewallKind:
		inv.Firewalls[id.name], err = unseal[inventory.Firewall](key, sealed)
	default:
		err = fmt.Errorf("a record is of the unknown kind %q", id.kind)
	}
	return err
}

// writeRecords stores each record's JSON, or deletes one that has none.
func (s *Store) writeRecords(ctx context.Context, tx *sql.Tx, deployment string, records map[recordID][]byte) error {
	remove := s.engine.repeated(ctx, tx, `DELETE FROM records WHERE deployment = $1 AND kind = $2 AND name = $3`)
	put := s.engine.repeated(ctx, tx, `INSERT INTO records VALUES ($1, $2, $3, $4)
		ON CONFLICT (deployment, kind, name) DO UPDATE SET sealed = excluded.sealed`)
	for id, data := range records {
		if data == nil {
			if err := remove(deployment, id.kind, id.name); err != nil {
				return err
			}
			continue
		}
		sealed, err := s.key.Seal(data)
		if err == nil {
			err = put(deployment, id.kind, id.name, sealed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
