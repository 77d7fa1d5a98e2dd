"""A Neutron mechanism driver for a cloud that has no network agents."""

from neutron_lib.plugins.ml2 import api


class Driver(api.MechanismDriver):
    """Reports every port as bound and active."""

    connectivity = "l2"

    def initialize(self) -> None:
        """Need nothing."""

    def bind_port(self, context: api.PortContext) -> None:
        """Bind the port to the first segment on offer."""
        segment = context.segments_to_bind[0]
        context.set_binding(segment[api.ID], "bridge", {"port_filter": True}, status="ACTIVE")
