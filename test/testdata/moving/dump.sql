mysqldump: [Warning] Using a password on the command line interface can be insecure.
-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
--
-- A small site at WordPress 4.9's version of the schema, in the manner of MySQL 8. The tables and
-- columns that it lacks are for the upgrade to add. The password of "keeper" is old-password.

/*!50503 SET NAMES utf8mb4 */;
/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE, SQL_MODE='NO_AUTO_VALUE_ON_ZERO' */;
SET @MYSQLDUMP_TEMP_LOG_BIN = @@SESSION.SQL_LOG_BIN;
SET @@SESSION.SQL_LOG_BIN= 0;
SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5';

CREATE DATABASE /*!32312 IF NOT EXISTS*/ `old_blog` /*!40100 DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_ai_ci */ /*!80016 DEFAULT ENCRYPTION='N' */;

USE `old_blog`;

DROP TABLE IF EXISTS `kx7_options`;
CREATE TABLE `kx7_options` (
  `option_id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `option_name` varchar(191) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `option_value` longtext NOT NULL,
  `autoload` varchar(20) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT 'yes',
  PRIMARY KEY (`option_id`),
  UNIQUE KEY `option_name` (`option_name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
LOCK TABLES `kx7_options` WRITE;
/*!40000 ALTER TABLE `kx7_options` DISABLE KEYS */;
INSERT INTO `kx7_options` VALUES
(1,'siteurl','https://old.example/blog','yes'),
(2,'home','https://old.example/blog','yes'),
(3,'blogname','Harbour notes','yes'),
(4,'admin_email','keeper@old.example','yes'),
(5,'db_version','38590','yes'),
(6,'blog_charset','UTF-8','yes'),
(7,'template','harbour','yes'),
(8,'stylesheet','harbour','yes'),
(9,'permalink_structure','/%postname%/','yes'),
(10,'upload_path','/home/old/public_html/blog/wp-content/uploads','yes'),
(11,'active_plugins','a:1:{i:0;s:15:\"tides/tides.php\";}','yes'),
(12,'tides','a:2:{s:5:\"table\";s:31:\"https://old.example/blog/tides/\";s:4:\"note\";s:7:\"Marées\";}','yes'),
(13,'kx7_user_roles','a:1:{s:13:\"administrator\";a:2:{s:4:\"name\";s:13:\"Administrator\";s:12:\"capabilities\";a:13:{s:4:\"read\";b:1;s:10:\"edit_posts\";b:1;s:17:\"edit_others_posts\";b:1;s:20:\"edit_published_posts\";b:1;s:13:\"publish_posts\";b:1;s:12:\"upload_files\";b:1;s:14:\"manage_options\";b:1;s:18:\"edit_theme_options\";b:1;s:13:\"switch_themes\";b:1;s:16:\"activate_plugins\";b:1;s:15:\"install_plugins\";b:1;s:14:\"install_themes\";b:1;s:15:\"unfiltered_html\";b:1;}}}','yes');
/*!40000 ALTER TABLE `kx7_options` ENABLE KEYS */;
UNLOCK TABLES;

DROP TABLE IF EXISTS `kx7_postmeta`;
CREATE TABLE `kx7_postmeta` (
  `meta_id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `post_id` bigint unsigned NOT NULL DEFAULT '0',
  `meta_key` varchar(255) DEFAULT NULL,
  `meta_value` longtext,
  PRIMARY KEY (`meta_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;

DROP TABLE IF EXISTS `kx7_posts`;
CREATE TABLE `kx7_posts` (
  `ID` bigint unsigned NOT NULL AUTO_INCREMENT,
  `post_author` bigint unsigned NOT NULL DEFAULT '0',
  `post_date` datetime NOT NULL DEFAULT '0000-00-00 00:00:00',
  `post_date_gmt` datetime NOT NULL DEFAULT '0000-00-00 00:00:00',
  `post_content` longtext NOT NULL,
  `post_title` text NOT NULL,
  `post_status` varchar(20) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT 'publish',
  `post_name` varchar(200) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `guid` varchar(255) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `post_type` varchar(20) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT 'post',
  PRIMARY KEY (`ID`)
) ENGINE=MyISAM DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
LOCK TABLES `kx7_posts` WRITE;
/*!40000 ALTER TABLE `kx7_posts` DISABLE KEYS */;
INSERT INTO `kx7_posts` VALUES
(7,2,'2018-05-04 09:00:00','2018-05-04 09:00:00','<p>The boats came in at dawn ⛵; it\'s <a href=\"http://old.example/blog/low-water/\">low water</a> now.</p><img src=\"https://old.example/blog/wp-content/uploads/2018/05/dawn.png\" alt=\"Dawn\">','First light','publish','first-light','https://old.example/blog/?p=7','post');
/*!40000 ALTER TABLE `kx7_posts` ENABLE KEYS */;
UNLOCK TABLES;

DROP TABLE IF EXISTS `kx7_usermeta`;
CREATE TABLE `kx7_usermeta` (
  `umeta_id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `user_id` bigint unsigned NOT NULL DEFAULT '0',
  `meta_key` varchar(255) DEFAULT NULL,
  `meta_value` longtext,
  PRIMARY KEY (`umeta_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
LOCK TABLES `kx7_usermeta` WRITE;
/*!40000 ALTER TABLE `kx7_usermeta` DISABLE KEYS */;
INSERT INTO `kx7_usermeta` VALUES
(1,2,'kx7_capabilities','a:1:{s:13:\"administrator\";b:1;}');
/*!40000 ALTER TABLE `kx7_usermeta` ENABLE KEYS */;
UNLOCK TABLES;

DROP TABLE IF EXISTS `kx7_users`;
CREATE TABLE `kx7_users` (
  `ID` bigint unsigned NOT NULL AUTO_INCREMENT,
  `user_login` varchar(60) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `user_pass` varchar(255) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `user_nicename` varchar(50) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  `user_email` varchar(100) COLLATE utf8mb4_0900_ai_ci NOT NULL DEFAULT '',
  PRIMARY KEY (`ID`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_ai_ci;
LOCK TABLES `kx7_users` WRITE;
/*!40000 ALTER TABLE `kx7_users` DISABLE KEYS */;
INSERT INTO `kx7_users` VALUES
(2,'keeper','$wp$2y$04$jDf/1rOgvd4/GYMvLwG5NOScdMDYowshyYAuTCOBYisXojTMMUrRK','keeper','keeper@old.example');
/*!40000 ALTER TABLE `kx7_users` ENABLE KEYS */;
UNLOCK TABLES;

/*!50003 SET collation_connection  = utf8mb4_0900_ai_ci */ ;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`old_user`@`%`*/ /*!50003 TRIGGER `noted` AFTER UPDATE ON `kx7_posts` FOR EACH ROW BEGIN
  INSERT INTO kx7_postmeta (post_id, meta_key) VALUES (NEW.ID, 'touched');
END */;;
DELIMITER ;

/*!50001 DROP VIEW IF EXISTS `titles`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`old_user`@`%` SQL SECURITY DEFINER */
/*!50001 VIEW `titles` AS select `kx7_posts`.`post_title` AS `post_title` from `kx7_posts` */;
SET @@SESSION.SQL_LOG_BIN = @MYSQLDUMP_TEMP_LOG_BIN;
/*!40101 SET SQL_MODE=@OLD_SQL_MODE */;

-- Dump completed on 2024-03-01 10:00:00
