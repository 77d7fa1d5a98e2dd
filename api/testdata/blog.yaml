target: simulated
services: [varnish, wordpress]
