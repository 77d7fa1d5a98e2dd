DO (SELECT COUNT(*) FROM mysql.global_priv);
