name: apache
title: Apache
summary: Web server that runs a PHP application
systems: [debian-12]
resources: {cpu: 0.25, memory: 256MiB, disk: 512MiB}
states:
  - name: installed
    cacheable: true
    enter:
      - packages: [apache2, libapache2-mod-php]
