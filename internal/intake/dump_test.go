package intake

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/lipari-deploy/lipari/internal/knowledgebase"
)

var wantedDump = &knowledgebase.Import{Tables: []string{"users", "posts"}, Refuse: map[string]string{"network": "one site only"}}

const tables = "CREATE TABLE `x_users` (a int);\nCREATE TABLE IF NOT EXISTS x_posts (a int);\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	w.Close()
	return out.String()
}

// zipped takes names and contents in turn.
func zipped(files ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for ; len(files) > 0; files = files[2:] {
		member, _ := w.Create(files[0])
		_, _ = member.Write([]byte(files[1]))
	}
	w.Close()
	return out.String()
}

// converted returns what is written after the first line, which is always the same.
func converted(t *testing.T, content string) string {
	t.Helper()
	d, err := ReadDump(t.Context(), saved(t, content), wantedDump)
	must(t, err)
	if d.Prefix != "x_" {
		t.Errorf("the prefix is %q", d.Prefix)
	}
	var out strings.Builder
	must(t, d.Write(t.Context(), &out))
	_, rest, _ := strings.Cut(out.String(), "\n")
	return rest
}

func TestADumpIsReadHoweverItWasSaved(t *testing.T) {
	const dump = tables + "INSERT INTO x_posts VALUES ('é');\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(dump)
	must(t, err)
	for name, content := range map[string]string{
		"plain": dump, "BOM": "\xef\xbb\xbf" + dump, "CRLF": strings.ReplaceAll(dump, "\n", "\r\n"), "UTF-16": wide,
		"gzip": gzipped("\xef\xbb\xbf" + dump), "gzip twice": gzipped(gzipped(dump)),
		"ZIP":     zipped("a/Site.SQL", dump, "__MACOSX/a/._Site.SQL", "", "readme.txt", ""),
		"warning": "mysqldump: [Warning] Using a password isn't safe.\n" + dump, "prompt": "Enter password: " + dump,
		"sandbox": "/*M!999999\\- enable the sandbox mode */ \n-- MariaDB dump 10.19\n" + dump + "-- Dump completed",
	} {
		if got := converted(t, content); got != dump {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestStatementsAreMadeToFitAnotherServer(t *testing.T) {
	const definer = "\n/*!50013 DEFINER=`owner`@`host` */ "
	for given, want := range map[string]string{
		"CREATE DATABASE `old`; DROP SCHEMA old; LOCK TABLES a WRITE; UNLOCK TABLES;":                   "",
		"SET @@GLOBAL.GTID_PURGED='1'; SET @@SESSION.SQL_LOG_BIN= 0; SET AUTOCOMMIT = 0;":               "",
		"START TRANSACTION; SET time_zone = \"+00:00\"; COMMIT;":                                        "SET time_zone = \"+00:00\";\n",
		"/*!50003 SET collation_connection = utf8mb4_0900_as_cs */;":                                    "/*!50003 SET collation_connection = utf8mb4_bin */;\n",
		"INSERT IGNORE INTO `old`.`x_posts` VALUES ('utf8mb4_0900_ai_ci; -- #', \"\\\"\");":             "INSERT IGNORE INTO `x_posts` VALUES ('utf8mb4_0900_ai_ci; -- #', \"\\\"\");\n",
		"CREATE TABLE a (`type` int COMMENT 'ENGINE=MyISAM') ENGINE=MyISAM COLLATE utf8mb4_0900_ai_ci;": "CREATE TABLE a (`type` int COMMENT 'ENGINE=MyISAM') ENGINE=InnoDB COLLATE utf8mb4_unicode_520_ci;\n",
		"CREATE ALGORITHM=MERGE DEFINER='a'@'%' SQL SECURITY DEFINER VIEW v AS SELECT 1--1;":            "DELIMITER $$\nCREATE ALGORITHM=MERGE " + definer + "SQL SECURITY DEFINER VIEW v AS SELECT 1--1\n$$\nDELIMITER ;\n",
		"DELIMITER //\nCREATE PROCEDURE p() BEGIN SELECT '$$'; END//\ndelimiter ;\n":                    "DELIMITER $$$\nCREATE " + definer + "PROCEDURE p() BEGIN SELECT '$$'; END\n$$$\nDELIMITER ;\n",
		"USE mysql; CREATE TABLE user (a int); GRANT ALL ON *.* TO a; INSERT INTO user VALUES (1);":     "",
	} {
		if got := converted(t, tables+given); got != tables+want {
			t.Errorf("%s\ngives %q\nwant  %q", given, strings.TrimPrefix(got, tables), want)
		}
	}
}

func TestAnyTextInARowArrivesAsItWas(t *testing.T) {
	pieces := []string{`\\`, `\'`, "''", `"`, "`", ";", "\n", "-- ", "#", "/*", "*/", "/*!1", "DELIMITER x\n", "USE a;", "\xff", "\x00", "utf8mb4_0900_ai_ci", "a"}
	rapid.Check(t, func(r *rapid.T) {
		dump := tables + "INSERT INTO x_posts VALUES ('" + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(r, "pieces"), "") + "');\n"
		if got := converted(t, dump); got != dump {
			r.Fatalf("got %q", got)
		}
	})
}

func TestABadDumpIsRefusedWithItsCause(t *testing.T) {
	packed := gzipped(tables)
	for content, want := range map[string]string{
		"":                      "creates no table",
		"<!doctype html>":       "line 1 is not SQL",
		"Error 500":             "ends in the middle of the statement on line 1",
		"\xfd7zXZ\x00":          "packed with xz",
		packed[:len(packed)-3]:  "damaged or cut short",
		zipped("a.txt", tables): "0 files of SQL",
		zipped("a.sql", "")[:9]: "damaged or cut short",
		tables + "INSERT INTO x_posts VALUES ('a;":            "middle of the statement on line 3",
		"-- MySQL dump 10.13\n" + tables:                      "Dump completed",
		"START TRANSACTION;\n" + tables:                       "its COMMIT",
		"CREATE TABLE x_users (a int);":                       "lacks some of the tables users, posts",
		tables + strings.ReplaceAll(tables, "x_", "y_"):       "several sets of tables, x_* and y_*",
		tables + "CREATE TABLE x_network (a int);":            "x_network: one site only",
		tables + "\nGRANT ALL ON *.* TO a IDENTIFIED BY 'b';": `line 4, which starts with "GRANT"`,
		tables + "SET PASSWORD = 'b';":                        `line 3, which starts with "SET"`,
	} {
		if _, err := ReadDump(t.Context(), saved(t, content), wantedDump); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q", content, err, want)
		}
	}
}
