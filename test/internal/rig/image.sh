#!/bin/sh
# Installs in a local machine what a cloud's image has beyond it, and writes a tar archive of the
# difference to standard output.
set -eu
touch /run/before
DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends cloud-init sudo >&2

cat >/etc/cloud/cloud.cfg.d/99-rig.cfg <<'END'
datasource_list: [NoCloud]
network: {config: disabled}
apt: {preserve_sources_list: true}
growpart: {mode: "off"}
resize_rootfs: false
locale: false
END

cat >/etc/systemd/system/rig-network.service <<'END'
[Unit]
Description=The address that the cloud gave
DefaultDependencies=no
Before=cloud-init-local.service network-pre.target sysinit.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/bin/ip -batch /etc/rig/network
[Install]
WantedBy=sysinit.target
END

cat >/etc/systemd/system/rig-console.service <<'END'
[Unit]
Description=The rig's own way in, which user data does not touch
[Service]
RuntimeDirectory=sshd
RuntimeDirectoryPreserve=yes
ExecStart=/usr/sbin/sshd -D -f /dev/null -p 2222 -h /etc/rig/host_key -o AuthorizedKeysFile=/etc/rig/authorized_keys -o PidFile=none
[Install]
WantedBy=multi-user.target
END
mkdir -p /etc/systemd/system/ssh.service.d
printf '[Service]\nRuntimeDirectoryPreserve=yes\n' >/etc/systemd/system/ssh.service.d/rig.conf
systemctl --quiet enable rig-network.service rig-console.service

cd /
find etc usr var -xdev \( -path var/cache/apt -o -path var/lib/apt/lists -o -path var/log -o -path var/tmp \) -prune \
	-o -cnewer /run/before -print0 | tar --create --null --no-recursion --files-from=-
