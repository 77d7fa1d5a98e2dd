- name: Make the folder for the unit's settings
  ansible.builtin.file:
    path: /etc/systemd/system/mariadb.service.d
    state: directory
    mode: "0755"

- name: Keep a member looking for the others
  ansible.builtin.copy:
    src: "{{ catalog }}/galera/cluster.service"
    dest: /etc/systemd/system/mariadb.service.d/cluster.conf
    mode: "0644"
  register: galera_unit

- name: Write the member's settings
  ansible.builtin.template:
    src: member.cnf.j2
    dest: /etc/mysql/mariadb.conf.d/70-member.cnf
    mode: "0644"
  register: galera_settings

- name: Read the unit again
  ansible.builtin.systemd:
    daemon_reload: true
  when: galera_unit is changed

- name: Ask how the member is
  ansible.builtin.shell: |
    test -f /var/lib/mysql/grastate.dat || echo new
    mariadb --batch --execute "SHOW STATUS LIKE 'wsrep_cluster_status'" || true
  register: galera_state
  changed_when: false

- name: Found the cluster, if there never was one
  ansible.builtin.command: galera_new_cluster
  run_once: true
  when: ansible_play_hosts | map('extract', hostvars, ['galera_state', 'stdout_lines']) | reject('contains', 'new') | list == []
  register: galera_founding
  changed_when: true

# As in the catalog, rsync copies a cluster that nobody uses yet, which is ten seconds quicker.
- name: Join a new cluster, one member at a time
  ansible.builtin.shell: |
    echo MYSQLD_OPTS=--wsrep-sst-method=rsync >/run/mariadb-wsrep-new-cluster
    systemctl start mariadb
  throttle: 1
  when: galera_founding is changed and inventory_hostname != ansible_play_hosts[0]
  changed_when: true

- name: Start or restart the members of an older cluster, one at a time
  ansible.builtin.systemd:
    name: mariadb
    state: restarted
  throttle: 1
  when: galera_founding is not changed and (galera_settings is changed or 'Primary' not in galera_state.stdout.split())

- name: Give the web servers their database
  ansible.builtin.command:
    cmd: mariadb --batch --skip-column-names
    stdin: "{{ lookup('template', 'grant.sql.j2') }}"
  run_once: true
  no_log: true
  register: galera_grant
  changed_when: "'granted' in galera_grant.stdout"
