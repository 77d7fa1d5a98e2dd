# The farm of examples/wordpress-farm.yaml. The inventory has a group for each component.
- name: Packages, in one transaction on each host and on all hosts at once
  hosts: all
  tasks:
    - name: Install them without starting their services
      ansible.builtin.apt:
        name: "{{ group_names | map('extract', packages) | flatten }}"
        install_recommends: false
        cache_valid_time: 86400
        policy_rc_d: 101

- name: Database cluster
  hosts: galera
  any_errors_fatal: true
  roles: [galera]

- name: File server
  hosts: nfs_server
  roles: [nfs_server]

- name: Web servers
  hosts: wordpress
  roles: [haproxy, nfs_client, wordpress, apache]

- name: Cache
  hosts: varnish
  roles: [varnish]
