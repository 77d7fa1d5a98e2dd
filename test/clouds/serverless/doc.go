// Package serverless tests managed components against two emulators of AWS, in a sealed namespace.
package serverless
