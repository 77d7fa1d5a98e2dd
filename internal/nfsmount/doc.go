// Package nfsmount mounts an NFS version 3 export through FUSE, for machines whose kernel has no NFS client.
//
// Names are never cached, whether present or missing. Opening a file refreshes its attributes and drops
// its cached content, so what one machine has written is at once seen by the next open on another.
// A write returns when it is on the server's stable storage: small writes cost a disk flush each.
//
// While the server is away, calls wait for it. A signal to the waiting process ends its call with EINTR after two
// more seconds, and the call may or may not have taken effect.
//
// What it does not do:
//   - Locks (flock and fcntl) are local to a machine, and O_APPEND is atomic only within one. O_EXCL holds across all.
//   - A file removed or replaced by another machine gives ESTALE to those who have it open. One removed on this
//     machine lives on as .nfs* until it is closed, and stays if this program is killed first.
//   - A mkdir or a removal whose reply was lost succeeds even if it was another machine that did the same.
//   - There is no Kerberos, encryption, UDP or portmapper; no ACLs, extended attributes, flags of renameat2 or
//     making of pipes, sockets and devices. The server sees only 16 of a user's supplementary groups.
//   - Files that are open when this program ends must be opened again.
package nfsmount
