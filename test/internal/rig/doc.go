// Package rig runs a test suite in a network namespace with no way out, and boots a real guest, with
// real cloud-init, behind each server that a cloud's emulator reports.
//
// The guests are local machines, and the namespace is that of their bridge. Their supervisor stays
// outside it, and relays packages to them.
package rig
