#!/bin/sh
# Tells of the fullest filesystem, if any is filling. A large one with plenty left is not.
df --local --block-size=1M --output=pcent,ipcent,avail,target --type=ext4 --type=xfs --type=btrfs --type=zfs --type=overlay --type=tmpfs 2>/dev/null |
	awk '
	NR > 1 {
		used = $1 + 0; files = $2 + 0; free = $3 + 0
		text = free < 1024 ? free " MiB" : sprintf("%.1f GiB", free / 1024)
		level = used >= 90 && free < 5120 ? 2 : used >= 80 && free < 20480 ? 1 : 0
		text = $4 " is " used "% full, with " text " left"
		if (files >= 90 && level < 2) {
			level = 2
			text = $4 " has used " files "% of its inodes"
		}
		if (level > worst) { worst = level; said = text }
	}
	END { if (worst) print said; exit worst + 0 }'
