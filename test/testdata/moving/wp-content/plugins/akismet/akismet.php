<?php
// Plugin Name: A plugin with the name of one that Debian packages
