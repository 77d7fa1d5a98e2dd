package nfsmount

import "testing"

func TestAFileKeepsItsNumberUntilTheKernelForgetsIt(t *testing.T) {
	nodes := newNodeTable("root")
	id := nodes.remember("file")
	if again := nodes.remember("file"); again != id {
		t.Fatalf("one file is numbered %d and %d", id, again)
	}
	if nodes.forget(id, 1); nodes.handle(id) != "file" {
		t.Error("the file went with a reference left")
	}
	if nodes.forget(id, 1); nodes.handle(id) != "" || nodes.remember("file") == id {
		t.Error("the number outlived its references")
	}
}
