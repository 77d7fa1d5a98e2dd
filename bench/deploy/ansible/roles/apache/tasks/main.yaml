# It takes the place of the default site, which saves a task.
- name: Write the site
  ansible.builtin.template:
    src: site.conf.j2
    dest: /etc/apache2/sites-available/000-default.conf
    mode: "0644"
  register: apache_site

- name: Run the web server
  ansible.builtin.systemd:
    name: apache2
    state: "{{ 'reloaded' if apache_site is changed else 'started' }}"
    enabled: true

- name: Wait until the replica is healthy
  ansible.builtin.uri:
    url: http://127.0.0.1/wp-content/health.php
  register: apache_health
  until: apache_health.status == 200
  retries: 30
  delay: 1
