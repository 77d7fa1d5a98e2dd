name: lipari
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: admin
priority: optional
maintainer: Lipari maintainers
license: Apache-2.0
description: |
  guided deployment assistant
  Asks a few questions, finds the cheapest machines for the answer, and deploys
  it on local machines, your own hosts, OpenStack or AWS while you watch.
depends: [ca-certificates, passwd]
recommends: [openssh-client, git, sudo, systemd-container, mmdebstrap, debian-archive-keyring, e2fsprogs]
suggests: [prosody]
contents:
  - {src: "${STAGE}/", dst: /usr, type: tree, expand: true}
  - {src: NOTICE, dst: /usr/share/doc/lipari/copyright}
  - {src: packaging/lipari.service, dst: /lib/systemd/system/lipari.service}
  - {src: packaging/lipari.env, dst: /etc/default/lipari, type: config|noreplace, file_info: {mode: 0600}}
scripts:
  postinstall: packaging/postinst.sh
  preremove: packaging/prerm.sh
