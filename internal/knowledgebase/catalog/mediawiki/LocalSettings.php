<?php
// Written by Lipari, which undoes changes made here. Put settings of your own in /etc/mediawiki/conf.d/*.php.
defined('MEDIAWIKI') || exit;
$design = require '/etc/mediawiki/design.php';

$wgSitename = $design['title'];
// This would otherwise follow the title, which may change, and may hold what a namespace cannot.
$wgMetaNamespace = 'Project';
$wgLanguageCode = $design['language'];
$wgServer = $design['url'];
$wgScriptPath = '';
$wgArticlePath = '/wiki/$1';
$wgUsePathInfo = true;
$wgSecretKey = $design['secret_key'];
$wgAuthenticationTokenVersion = hash('sha256', $design['secret_key']);
$wgCacheEpoch = gmdate('YmdHis', filemtime('/etc/mediawiki/design.php'));
// What stands in front is on a private network, and says who the visitor is.
$wgCdnServersNoPurge = ['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];

$wgDBtype = 'mysql';
$wgDBserver = "$design[host]:$design[port]";
$wgDBname = $design['database'];
$wgDBuser = $design['user'];
$wgDBpassword = $design['password'];
$wgDBTableOptions = 'ENGINE=InnoDB, DEFAULT CHARSET=binary';

// All replicas must see the same caches and sessions.
$wgMemCachedServers = $design['memcached'];
// Wrong passwords and rate limits are counted here, so with no cache nothing would limit them.
$wgMainCacheType = $design['memcached'] ? CACHE_MEMCACHED : CACHE_DB;
$wgSessionCacheType = $wgParserCacheType = CACHE_DB;
$wgMessageCacheType = $design['memcached'] ? CACHE_MEMCACHED : CACHE_DB;
// mediawiki-jobrunner.service runs the jobs, on one replica.
$wgJobRunRate = 0;

$wgEnableUploads = true;
$wgUploadDirectory = '/var/lib/mediawiki-files/uploads';
$wgUploadPath = '/img_auth.php';
$wgMaxUploadSize = $design['upload_limit'];
$wgFileExtensions[] = 'pdf';
$wgUseImageMagick = false;

$wgEnableEmail = $design['mail_from'] !== '';
$wgEmergencyContact = $wgPasswordSender = $design['mail_from'] ?: 'wiki@example.invalid';

$wgPingback = false;
$wgUseInstantCommons = false;

if ($design['access'] !== 'open') {
    $wgGroupPermissions['*']['edit'] = false;
    $wgGroupPermissions['*']['createaccount'] = false;
}
if ($design['access'] === 'private') {
    $wgGroupPermissions['*']['read'] = false;
}

wfLoadSkins(['Vector', 'MinervaNeue', 'MonoBook', 'Timeless']);
$wgDefaultSkin = 'vector-2022';
$wgLogos = ['1x' => '/resources/assets/mediawiki.png', 'icon' => '/resources/assets/mediawiki.png'];
wfLoadExtensions($design['extensions']);

// Before 1.41 the visual editor asks the wiki itself over HTTP, and its public address may be out of its reach.
if (in_array('VisualEditor', $design['extensions'], true) && version_compare(MW_VERSION, '1.41', '<')) {
    wfLoadExtension('Parsoid', "$IP/vendor/wikimedia/parsoid/extension.json");
    $wgVirtualRestConfig['modules']['parsoid'] = [
        'url' => 'http://127.0.0.1/rest.php',
        'domain' => parse_url($wgServer, PHP_URL_HOST),
        'forwardCookies' => true,
        'restbaseCompat' => false,
    ];
}

unset($design);
foreach (glob('/etc/mediawiki/conf.d/*.php') as $own) {
    require $own;
}
