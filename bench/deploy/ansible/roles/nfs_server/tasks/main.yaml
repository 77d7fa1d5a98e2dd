- name: Make the shared folder
  ansible.builtin.file:
    path: "{{ export }}"
    state: directory
    owner: www-data
    group: www-data
    mode: "0755"

- name: Export it
  ansible.builtin.template:
    src: ganesha.conf.j2
    dest: /etc/ganesha/ganesha.conf
    mode: "0644"
  register: nfs_server_settings

- name: Run the server
  ansible.builtin.systemd:
    name: nfs-ganesha
    state: "{{ 'restarted' if nfs_server_settings is changed else 'started' }}"
    enabled: true
