name: scribe
title: Scribe
summary: Writes one file in a shared folder
systems: [debian-12]
resources: {cpu: 0.1, memory: 16MiB, disk: 16MiB}

requires:
  files:
    port: shared-directory
    default: nfs-server
    send: {name: notes, path: /var/notes, uid: 33, gid: 33}

states:
  - name: active
    needs: [files]
    enter:
      - run: write.sh
