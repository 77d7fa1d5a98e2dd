# The inventory gives each host's address, and site_url, secrets_folder and programs_folder.
site_title: My blog
admin_password: "{{ lookup('password', secrets_folder ~ '/admin', chars=['ascii_letters', 'digits']) }}"
database_password: "{{ lookup('password', secrets_folder ~ '/database', chars=['ascii_letters', 'digits']) }}"
secret_key: "{{ lookup('password', secrets_folder ~ '/cookies', length=40, chars=['ascii_letters', 'digits']) }}"
uploads: /var/lib/wordpress/wp-content/uploads
export: /srv/nfs/wordpress

# Files without variables are the catalog's own, so that the two farms are the same.
catalog: "{{ playbook_dir }}/../../../internal/knowledgebase/catalog"

packages:
  galera: [mariadb-server, mariadb-backup, galera-4]
  nfs_server: [nfs-ganesha, nfs-ganesha-vfs]
  nfs_client: [rsync]
  haproxy: [haproxy]
  apache: [apache2, libapache2-mod-php]
  wordpress: [wordpress, wordpress-theme-twentytwentythree, php-cli, php-curl, php-mbstring, php-xml, php-zip]
  varnish: [varnish]
