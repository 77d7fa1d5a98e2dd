// Package supervisor is the program lipari-supervisor: the only part of the local provider that runs
// as root. One process holds one deployment's machines, network, package relay and endpoints.
package supervisor
