package nfs3

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/nfsmount/rpc"
	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

const procMount = 1

var (
	nfsProgram   = rpc.Program{Name: "NFS", Number: 100003, Version: 3}
	mountProgram = rpc.Program{Name: "the NFS mount service", Number: 100005, Version: 3}
)

// Export locates an exported directory. Both ports are given, since no portmapper is asked.
type Export struct {
	Host, Path      string
	Port, MountPort uint16
}

// String returns HOST:/PATH.
func (e Export) String() string { return net.JoinHostPort(e.Host, e.Path) }

func (e Export) address(port uint16) string { return net.JoinHostPort(e.Host, strconv.Itoa(int(port))) }

// Mount connects to an export. It waits for a server that is not up, telling report, but fails if the server refuses.
func Mount(ctx context.Context, export Export, report func(string)) (*Client, error) {
	self := rpc.Credentials{UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())}
	root, err := fetchRoot(ctx, export, self, report)
	if errors.Is(err, syscall.EACCES) || errors.Is(err, syscall.ENOENT) {
		return nil, fmt.Errorf("%w; check that the server exports %s to this machine over NFS version 3", err, export.Path)
	}
	if err != nil {
		return nil, err
	}
	c := &Client{rpc: rpc.NewClient(export.address(export.Port), nfsProgram, report), report: report, root: root}
	if err := c.learnTransferSizes(ctx, self); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func fetchRoot(ctx context.Context, export Export, who rpc.Credentials, report func(string)) (Handle, error) {
	service := rpc.NewClient(export.address(export.MountPort), mountProgram, report)
	defer service.Close()
	reply, err := service.Call(ctx, procMount, who, new(xdr.Writer).Text(export.Path).Bytes())
	if err != nil {
		return "", err
	}
	if err := readStatus(reply.Reader); err != nil {
		return "", err
	}
	root, flavours := Handle(reply.Text()), reply.Uint32()
	usable := flavours == 0
	for ; flavours > 0 && reply.Err() == nil; flavours-- {
		usable = reply.Uint32() <= rpc.AuthSys || usable
	}
	if !usable {
		return "", errors.New("the export demands Kerberos or another kind of authentication; allow sec=sys on it")
	}
	return root, reply.Err()
}

func (c *Client) learnTransferSizes(ctx context.Context, who rpc.Credentials) error {
	reply, err := c.As(who).call(ctx, procFSInfo, c.root.args())
	if err != nil {
		return err
	}
	readOptionalAttributes(reply.Reader)
	c.readSize = int(min(reply.Uint32(), MaxTransfer))
	reply.Skip(8) // The preferred size of a read, and its multiple.
	c.writeSize = int(min(reply.Uint32(), MaxTransfer))
	if c.readSize == 0 || c.writeSize == 0 {
		return errors.New("the server states no size for reads and writes")
	}
	return nil
}
