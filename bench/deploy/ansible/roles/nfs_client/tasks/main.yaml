# A container has no NFS client in its kernel, so both farms use this one.
- name: Install the client
  ansible.builtin.copy:
    src: "{{ programs_folder }}/lipari-nfsmount"
    dest: /usr/local/sbin/lipari-nfsmount
    mode: "0755"
  register: nfs_client_program

- name: Write the mount's unit
  ansible.builtin.template:
    src: uploads.service.j2
    dest: /etc/systemd/system/uploads.service
    mode: "0644"
  register: nfs_client_unit

- name: Mount the uploads
  ansible.builtin.systemd:
    name: uploads
    state: "{{ 'restarted' if nfs_client_program is changed or nfs_client_unit is changed else 'started' }}"
    enabled: true
    daemon_reload: "{{ nfs_client_unit is changed }}"
