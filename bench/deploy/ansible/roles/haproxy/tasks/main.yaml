- name: List the cluster's members
  ansible.builtin.template:
    src: haproxy.cfg.j2
    dest: /etc/haproxy/haproxy.cfg
    mode: "0644"
  register: haproxy_settings

- name: Run the proxy
  ansible.builtin.systemd:
    name: haproxy
    state: "{{ 'reloaded' if haproxy_settings is changed else 'started' }}"
    enabled: true
