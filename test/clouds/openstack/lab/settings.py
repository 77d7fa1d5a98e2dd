"""The configuration of a control plane that needs only loopback and SQLite."""

import configparser
from pathlib import Path

Sections = dict[str, dict[str, str]]

STATE = Path("/state")
PASSWORD = "lab-admin"
REGION = "RegionOne"
PORTS = {"keystone": 25000, "glance": 29292, "placement": 28778, "neutron": 29696, "nova": 28774}
IDENTITY = f"http://127.0.0.1:{PORTS['keystone']}/v3"
# Pages are short, so that a client which reads only the first one fails.
PAGE = "5"

ADMIN = {
    "auth_type": "password",
    "auth_url": IDENTITY,
    "username": "admin",
    "password": PASSWORD,
    "project_name": "admin",
    "user_domain_id": "default",
    "project_domain_id": "default",
    "region_name": REGION,
}


def url(database: str) -> str:
    """Return the address of a database."""
    return f"sqlite:///{STATE}/{database}.db?check_same_thread=false&timeout=60"


def path(service: str) -> str:
    """Return where a service's configuration is."""
    return f"{STATE}/{service}.conf"


def _database(name: str) -> dict[str, str]:
    return {"connection": url(name), "sqlite_synchronous": "false"}


SHARED: Sections = {
    "DEFAULT": {"transport_url": "fake:/", "state_path": str(STATE)},
    "keystone_authtoken": {"www_authenticate_uri": IDENTITY, **ADMIN},
    "oslo_concurrency": {"lock_path": "/tmp"},
}

SERVICES: dict[str, Sections] = {
    "keystone": {
        "database": _database("keystone"),
        "fernet_tokens": {"key_repository": f"{STATE}/keys"},
        "fernet_receipts": {"key_repository": f"{STATE}/keys"},
        "cache": {"enabled": "true", "backend": "dogpile.cache.memory"},
        "identity": {"password_hash_rounds": "4"},
    },
    "placement": {"placement_database": {**_database("placement"), "sync_on_startup": "true"}},
    "glance": {
        "DEFAULT": {
            "bind_host": "127.0.0.1",
            "bind_port": str(PORTS["glance"]),
            "workers": "0",
            "api_limit_max": PAGE,
        },
        "database": _database("glance"),
        "paste_deploy": {"flavor": "keystone", "config_file": f"{STATE}/glance-paste.ini"},
        "glance_store": {"filesystem_store_datadir": f"{STATE}/images"},
    },
    "neutron": {
        "DEFAULT": {
            "bind_host": "127.0.0.1",
            "bind_port": str(PORTS["neutron"]),
            "api_paste_config": f"{STATE}/neutron-paste.ini",
            "api_workers": "0",
            "rpc_workers": "0",
            "rpc_state_report_workers": "0",
            # One request at a time, or SQLite reports that it is locked.
            "wsgi_default_pool_size": "1",
            "wsgi_keep_alive": "false",
            "pagination_max_limit": PAGE,
            "core_plugin": "ml2",
            "service_plugins": "router",
            "dhcp_agent_notification": "false",
            "router_auto_schedule": "false",
            "notify_nova_on_port_status_changes": "false",
            "notify_nova_on_port_data_changes": "false",
        },
        "database": _database("neutron"),
        "ml2": {"type_drivers": "local", "tenant_network_types": "local", "mechanism_drivers": "agentless"},
    },
    "nova": {
        "DEFAULT": {
            "host": "lab",
            "my_ip": "127.0.0.1",
            "enabled_apis": "osapi_compute",
            "osapi_compute_listen": "127.0.0.1",
            "osapi_compute_listen_port": str(PORTS["nova"]),
            "compute_driver": "fake.FakeDriver",
        },
        "api": {"max_limit": PAGE},
        "wsgi": {"api_paste_config": f"{STATE}/nova-paste.ini"},
        "api_database": _database("nova_api"),
        "database": _database("nova"),
        "vnc": {"enabled": "false"},
        # These let a member do what a reader may not.
        "oslo_policy": {"enforce_new_defaults": "true"},
        "notifications": {"notification_format": "unversioned"},
        "placement": ADMIN,
        "neutron": ADMIN,
    },
}


def write() -> None:
    """Write every service's configuration."""
    for service, sections in SERVICES.items():
        parser = configparser.ConfigParser(interpolation=None, default_section="unused")
        parser.read_dict(SHARED)
        parser.read_dict(sections)
        with open(path(service), "w", encoding="utf-8") as file:
            parser.write(file)
