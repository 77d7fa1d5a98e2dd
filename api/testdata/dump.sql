CREATE TABLE a_users (a int);
CREATE TABLE a_usermeta (a int);
CREATE TABLE a_options (a int);
CREATE TABLE a_posts (a int);
CREATE TABLE a_postmeta (a int);
