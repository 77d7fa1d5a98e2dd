# Written by Lipari. Varnish refuses to include a pattern that matches no file.
