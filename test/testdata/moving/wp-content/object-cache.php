<?php
exit("The cache of the old host is not here.");
