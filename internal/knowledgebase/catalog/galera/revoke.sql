DROP USER IF EXISTS {{ .Client.Values.user }}@{{ .Client.Address }};
SET @others = (SELECT COUNT(*) FROM mysql.global_priv WHERE Host = {{ .Client.Address }} AND User <> 'health');
EXECUTE IMMEDIATE IF(@others, 'DO 0', CONCAT('DROP USER IF EXISTS health@', QUOTE({{ .Client.Address }})));
