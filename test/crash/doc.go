// Package crash stops Lipari at every point of its work on random designs, and checks what the next
// command makes of that. The assistant and its store are real; the provider and the agents are a
// model that remembers what was done to it.
//
// A killed process leaves two things: the store's last commit, and the machines. So one run that
// copies both whenever either changes yields every crash of that run, without repeating it.
package crash
