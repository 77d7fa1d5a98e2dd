// Package aws tests the EC2 provider against moto, in a network namespace with no way out.
package aws
