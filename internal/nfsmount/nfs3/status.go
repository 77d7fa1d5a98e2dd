package nfs3

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/lipari-deploy/lipari/internal/nfsmount/xdr"
)

var (
	errBusy      = errors.New("the server asks to try again later")
	errBadCookie = errors.New("the directory changed while it was listed")
)

// refusals maps the statuses of both protocols. Several numbers differ from Linux's.
var refusals = map[uint32]error{
	1:     syscall.EPERM,
	2:     syscall.ENOENT,
	5:     syscall.EIO,
	6:     syscall.ENXIO,
	13:    syscall.EACCES,
	17:    syscall.EEXIST,
	18:    syscall.EXDEV,
	19:    syscall.ENODEV,
	20:    syscall.ENOTDIR,
	21:    syscall.EISDIR,
	22:    syscall.EINVAL,
	27:    syscall.EFBIG,
	28:    syscall.ENOSPC,
	30:    syscall.EROFS,
	31:    syscall.EMLINK,
	63:    syscall.ENAMETOOLONG,
	66:    syscall.ENOTEMPTY,
	69:    syscall.EDQUOT,
	70:    syscall.ESTALE,
	71:    syscall.EREMOTE,
	10001: syscall.ESTALE, // BADHANDLE: as for a stale one, a fresh lookup is the cure.
	10003: errBadCookie,
	10004: syscall.EOPNOTSUPP,
	10006: syscall.EREMOTEIO,
	10008: errBusy,
}

func readStatus(r *xdr.Reader) error {
	status := r.Uint32()
	if status == 0 {
		return r.Err()
	}
	if err, known := refusals[status]; known {
		return err
	}
	return fmt.Errorf("the server answered with NFS status %d", status)
}
