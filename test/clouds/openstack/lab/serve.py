"""serve.py SERVICE runs one OpenStack service on loopback until it is killed."""

import gc
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path

import settings

# Each service is imported only in its own process, and before anything that uses sockets or threads,
# because some of them patch the standard library.


def serve_wsgi(service: str, module: str, factory: str) -> None:
    """Serve an application that has no server of its own."""
    application = getattr(import_module(module), factory)()
    simple = import_module("wsgiref.simple_server")
    bases = (import_module("socketserver").ThreadingMixIn, simple.WSGIServer)
    server = type("Server", bases, {"daemon_threads": True, "request_queue_size": 128})
    simple.make_server("127.0.0.1", settings.PORTS[service], application, server).serve_forever()


def keystone() -> None:
    """Serve identities."""
    serve_wsgi("keystone", "keystone.server.wsgi", "initialize_public_application")


def placement() -> None:
    """Serve the inventory of hosts."""
    os.environ["OS_PLACEMENT_CONFIG_DIR"] = str(settings.STATE)
    serve_wsgi("placement", "placement.wsgi", "init_application")


def glance() -> None:
    """Serve images."""
    import_module("glance.cmd.api").main()


def keep_compiled_queries() -> None:
    """Keep connections and compiled queries, which Neutron would spend most of its time making again."""
    sqlalchemy = import_module("sqlalchemy")
    options = {"query_cache_size": 20000, "poolclass": sqlalchemy.pool.QueuePool, "max_overflow": -1}
    vars(sqlalchemy)["create_engine"] = partial(sqlalchemy.create_engine, **options)


def neutron() -> None:
    """Serve networks. Neutron finds drivers only among entry points, so one is declared first."""
    package = Path("/tmp/drivers/agentless-1.dist-info")
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: agentless\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[neutron.ml2.mechanism_drivers]\nagentless = agentless:Driver\n")
    sys.path.append(str(package.parent))
    server = import_module("neutron.cmd.eventlet.server")
    keep_compiled_queries()
    server.main()


def break_one_flavor() -> None:
    """Make the hypervisor fail to start any server of the flavor "broken"."""
    driver = import_module("nova.virt.fake").FakeDriver
    abort = import_module("nova.exception").BuildAbortException
    spawn = driver.spawn

    def spawn_or_fail(self: object, context: object, instance: object, *rest: object, **named: object) -> None:
        if vars(instance)["_obj_flavor"].name == "broken":
            raise abort(instance_uuid=vars(instance)["_obj_uuid"], reason="the hypervisor's disk is full")
        spawn(self, context, instance, *rest, **named)

    driver.spawn = spawn_or_fail


def nova() -> None:
    """Serve servers on two hosts. All of Nova's parts share a process, and so need no message broker."""
    import_module("nova.monkey_patch")
    import_module("nova.config").parse_args(sys.argv)
    import_module("oslo_log.log").setup(import_module("nova.conf").CONF, "nova")
    import_module("nova.objects").register_all()
    break_one_flavor()
    service = import_module("nova.service")
    for part, host in (("conductor", "lab"), ("scheduler", "lab"), ("compute", "host-a"), ("compute", "host-b")):
        service.Service.create(host=host, binary=f"nova-{part}", topic=part).start()
    import_module("nova.objects.host_mapping").discover_hosts(import_module("nova.context").get_admin_context())
    api = service.WSGIService("osapi_compute")
    api.start()
    api.wait()


if __name__ == "__main__":
    gc.set_threshold(100_000)
    name = sys.argv[1]
    sys.argv = [name, "--config-file", settings.path(name)]
    {run.__name__: run for run in (keystone, placement, glance, neutron, nova)}[name]()
