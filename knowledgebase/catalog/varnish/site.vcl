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

sub vcl_hash {
	# Sites write their links for this scheme, and any visitor can send the header.
	if (req.http.X-Forwarded-Proto) {
		hash_data(req.http.X-Forwarded-Proto);
	}
}

sub vcl_backend_response {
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
