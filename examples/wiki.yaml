# A wiki on one machine. "lipari secret wiki mediawiki.admin_password" prints the password of Admin.
name: wiki
services:
  mediawiki:
    set:
      title: Team wiki
