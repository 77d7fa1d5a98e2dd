CREATE TABLE IF NOT EXISTS products (
  name  VARCHAR(100) PRIMARY KEY,
  cents INT NOT NULL,
  stock INT NOT NULL
);
INSERT IGNORE INTO products VALUES ('Salted capers', 450, 12), ('Malvasia wine', 1900, 6), ('Pumice stone', 300, 40);
