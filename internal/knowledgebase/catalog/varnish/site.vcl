# Written by Lipari, which undoes changes made here.
vcl 4.1;

import directors;
import std;

probe health {
	.url = {{ .Use.backend.health_path }};
	.interval = 2s;
	.timeout = 5s;
	.window = 3;
	.threshold = 2;
	# Healthy from the start, so that a reload fails no request.
	.initial = 2;
}
{{ range .Providers.backend }}
backend replica_{{ .Number }} {
	.host = {{ .Values.host }};
	.port = {{ print .Values.port }};
	.probe = health;
	.first_byte_timeout = 300s;
}
{{ end }}
# Varnish asks itself for this path twice a second, which makes it ask the site whether its content
# has changed. So every replica of the cache finds out, and none takes an order from outside.
backend watcher {
	.host = "127.0.0.1";
	.port = "80";
	.probe = { .url = "/.varnish-watch"; .interval = 0.5s; .timeout = 10s; }
}

sub vcl_init {
	new replicas = directors.round_robin();
{{- range .Providers.backend }}
	replicas.add_backend(replica_{{ .Number }});
{{- end }}
}

# The built-in rules run after these. They pass on, uncached, every request that has a cookie or
# credentials or is not a GET or HEAD, and keep no answer that sets a cookie or is marked private.
sub vcl_recv {
	set req.backend_hint = replicas.backend();
	unset req.http.Proxy;
	unset req.http.X-Watch;
	if (!req.http.X-Forwarded-Proto) {
		set req.http.X-Forwarded-Proto = "http";
	}

	if (req.method == "PURGE" || req.method == "BAN") {
		return (synth(405));
	}

	if (req.url == "/.varnish-watch" && client.ip == "127.0.0.1") {
		set req.http.X-Watch = watcher;
		set req.url = {{ .Use.backend.health_path }};
		set req.grace = 0s;
		return (hash);
	}

	if (req.url == "/.varnish-health") {
		if (std.healthy(req.backend_hint)) {
			return (synth(200));
		}
		return (synth(503, "No replica is healthy"));
	}

	# Old pages are served for long only while no replica can make new ones.
	if (std.healthy(req.backend_hint)) {
		set req.grace = 10s;
	}

	# Only scripts in the browser read the cookies of visitor counters.
	if (req.http.Cookie ~ "^(\s*(_ga|_gid|_gat|_pk_|__utm)[^;]*;?)*\s*$") {
		unset req.http.Cookie;
	}
}

sub forget_pages {
	std.ban("obj.http.X-Watch != yes");
}

sub vcl_hash {
	# Sites write their links for this scheme, and any visitor can send the header.
	hash_data(req.http.X-Forwarded-Proto);
	hash_data(req.http.X-Watch);
}

sub vcl_backend_response {
	# The last answer is kept, so Varnish sends its version along with the next question.
	if (bereq.http.X-Watch) {
		if (beresp.status != 200) {
			return (abandon);
		}
		set beresp.ttl = 1m;
		unset beresp.http.ETag;
		if (beresp.http.X-Content-Version) {
			set beresp.ttl = 0.2s;
			set beresp.http.ETag = {"""} + beresp.http.X-Content-Version + {"""};
			if (!bereq.http.If-None-Match || bereq.http.If-None-Match != beresp.http.ETag) {
				call forget_pages;
			}
		}
		set beresp.http.X-Watch = "yes";
		set beresp.grace = 0s;
		set beresp.keep = 1d;
		return (deliver);
	}

	# The replica that carries a change need not wait to find out.
	if (beresp.http.X-Content-Changed) {
		unset beresp.http.X-Content-Changed;
		call forget_pages;
	}

	if (beresp.status >= 500 && bereq.is_bgfetch) {
		return (abandon);
	}
	if (beresp.status >= 400) {
		set beresp.ttl = 0s;
	} else {
		set beresp.grace = 1h;
	}
}

# A replica that has just died is still thought healthy, so a read tries the next.
sub vcl_backend_error {
	if (bereq.retries < 2 && (bereq.method == "GET" || bereq.method == "HEAD")) {
		return (retry);
	}
}

sub vcl_deliver {
	if (obj.hits > 0) {
		set resp.http.X-Cache = "HIT";
	} else {
		set resp.http.X-Cache = "MISS";
	}
}

include +glob "/etc/varnish/site.d/*.vcl";
