<?php
// Sets the administrator's password from the environment. MediaWiki's own script takes it on the
// command line, which every user of the machine can read.
require_once '/usr/share/mediawiki/maintenance/Maintenance.php';

class SetAdministratorPassword extends Maintenance
{
    public function execute()
    {
        $user = MediaWiki\MediaWikiServices::getInstance()->getUserFactory()->newFromName(getenv('ADMIN_USER'));
        if (!$user?->isRegistered()) {
            $this->fatalError('cannot find the user ' . getenv('ADMIN_USER') . '; create it again in the wiki, or undo the change to the design');
        }
        $password = getenv('ADMIN_PASSWORD');
        $status = $user->changeAuthenticationData(['username' => $user->getName(), 'password' => $password, 'retype' => $password]);
        if (!$status->isGood()) {
            $this->fatalError('MediaWiki refuses admin_password: ' . $status->getMessage(false, false, 'en')->text());
        }
    }
}

$maintClass = SetAdministratorPassword::class;
require_once RUN_MAINTENANCE_IF_MAIN;
