{{- $client := .Client.Values -}}
CREATE DATABASE IF NOT EXISTS {{ identifier $client.name }} CHARACTER SET utf8mb4;
CREATE USER IF NOT EXISTS {{ $client.user }}@{{ .Client.Address }} IDENTIFIED BY {{ $client.password }};
ALTER USER {{ $client.user }}@{{ .Client.Address }} IDENTIFIED BY {{ $client.password }};
-- In a grant, a bare underscore would match any character of another database's name.
EXECUTE IMMEDIATE CONCAT('GRANT ALL ON `', REPLACE({{ $client.name }}, '_', '\\_'), '`.* TO ',
  QUOTE({{ $client.user }}), '@', QUOTE({{ .Client.Address }}));
