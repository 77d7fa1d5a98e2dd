title: Photo reader
summary: A Java application that keeps a list of the photos that a queue tells of
resources: {cpu: 0.25, memory: 256MiB}
requires:
  queue:
    send: {access: receive}
states:
  - name: installed
    cacheable: true
    timeout: 20m
    enter:
      - packages: [default-jdk-headless]
  - name: active
    needs: [queue]
    enter:
      - {file: /opt/photo-reader/PhotoReader.java, source: PhotoReader.java, restart: photo-reader}
      - {file: /etc/photo-reader.env, template: environment, format: shell, mode: "0600", restart: photo-reader}
      - {file: /etc/systemd/system/photo-reader.service, source: photo-reader.service, restart: photo-reader}
      - service: photo-reader
    leave:
      - {service: photo-reader, state: stopped}
      - remove: /etc/photo-reader.env
    check: {run: connected.sh}
