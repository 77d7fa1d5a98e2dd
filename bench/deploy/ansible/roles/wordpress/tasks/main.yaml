- name: Add the hooks, and the runner of scheduled jobs
  ansible.builtin.copy:
    src: "{{ catalog }}/wordpress/{{ item }}"
    dest: /etc/wordpress/{{ item }}
    mode: "0644"
  loop: [hooks.php, cron.php]

- name: Write the site's settings
  ansible.builtin.template:
    src: config.php.j2
    dest: /etc/wordpress/config-default.php
    group: www-data
    mode: "0640"
  diff: false

- name: Install the site
  ansible.builtin.command:
    cmd: php
    stdin: "{{ lookup('file', catalog ~ '/wordpress/install.php') }}"
  environment:
    SITE_TITLE: "{{ site_title }}"
    ADMIN_USER: admin
    ADMIN_EMAIL: admin@example.invalid
    ADMIN_PASSWORD: "{{ admin_password }}"
  run_once: true
  register: wordpress_installation
  changed_when: wordpress_installation.stdout != ''

- name: Add the health page
  ansible.builtin.copy:
    src: "{{ catalog }}/wordpress/health.php"
    dest: /var/lib/wordpress/wp-content/health.php
    mode: "0644"

- name: Write the units of the scheduled jobs
  ansible.builtin.copy:
    src: "{{ catalog }}/wordpress/cron.{{ item }}"
    dest: /etc/systemd/system/wordpress-cron.{{ item }}
    mode: "0644"
  loop: [service, timer]
  run_once: true
  register: wordpress_cron

- name: Run the scheduled jobs on one replica
  ansible.builtin.systemd:
    name: wordpress-cron.timer
    state: started
    enabled: true
    daemon_reload: "{{ wordpress_cron is changed }}"
  run_once: true
