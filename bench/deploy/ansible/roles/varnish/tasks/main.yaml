- name: List the replicas
  ansible.builtin.template:
    src: default.vcl.j2
    dest: /etc/varnish/default.vcl
    mode: "0644"
  register: varnish_rules

- name: Make the folder for the unit's settings
  ansible.builtin.file:
    path: /etc/systemd/system/varnish.service.d
    state: directory
    mode: "0755"

- name: Listen on port 80
  ansible.builtin.copy:
    content: |
      [Service]
      ExecStart=
      ExecStart=/usr/sbin/varnishd -F -j unix,user=vcache -a :80 -f /etc/varnish/default.vcl -s malloc,128M -t 60 -p thread_pool_min=20
      Restart=on-failure
    dest: /etc/systemd/system/varnish.service.d/site.conf
    mode: "0644"
  register: varnish_unit

- name: Run the cache
  ansible.builtin.systemd:
    name: varnish
    state: "{{ 'restarted' if varnish_unit is changed else 'reloaded' if varnish_rules is changed else 'started' }}"
    enabled: true
    daemon_reload: "{{ varnish_unit is changed }}"

- name: Wait until the site answers
  ansible.builtin.uri:
    url: http://127.0.0.1/
    follow_redirects: none
    status_code: [200, 301]
  register: varnish_health
  until: varnish_health is succeeded
  retries: 30
  delay: 1
