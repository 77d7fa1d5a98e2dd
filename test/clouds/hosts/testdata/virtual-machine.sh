#!/bin/sh
# Makes a disk of this guest's own system with Debian's kernel, and boots it under emulation. Its SSH
# server, with the same keys and users, is then at this guest's port 2200.
set -eu
export DEBIAN_FRONTEND=noninteractive
mkdir -p /etc/initramfs-tools/conf.d
printf 'MODULES=list\nCOMPRESS=gzip\nRESUME=none\n' >/etc/initramfs-tools/conf.d/small
apt-get -qq install --no-install-recommends initramfs-tools e2fsprogs
printf '%s\n' virtio_pci virtio_blk virtio_net ext4 crc32c >>/etc/initramfs-tools/modules
apt-get -qq install --no-install-recommends linux-image-cloud-amd64

touch /etc/cloud/cloud-init.disabled
printf 'link set eth0 up\naddress add 10.0.2.15/24 dev eth0\nroute add default via 10.0.2.2\n' >/etc/rig/network
mount --bind / /mnt
mke2fs -q -t ext4 -m 0 -E nodiscard,lazy_journal_init=1 -d /mnt /srv/disk 12G
umount /mnt

apt-get -qq install --no-install-recommends qemu-system-x86
systemd-run --quiet --nice=10 qemu-system-x86_64 -accel tcg -machine q35 -m 1024 -nodefaults -display none -serial file:/srv/console \
	-kernel /vmlinuz -initrd /initrd.img -append 'root=/dev/vda rw console=ttyS0 net.ifnames=0 mitigations=off quiet' \
	-drive file=/srv/disk,format=raw,if=virtio,cache=unsafe -nic user,model=virtio-net-pci,hostfwd=tcp::2200-:22
