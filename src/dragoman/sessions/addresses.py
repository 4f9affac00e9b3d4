"""Which addresses an account's repository URLs and base URLs may reach."""

from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from dragoman.errors import ConfigError
from dragoman.store.accounts import Account
from dragoman.store.projects import StoredProject

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Clouds serve their machines from these. Some versions of Python take the first for public, and all the second.
_PLATFORM_SERVICES = IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32")


def may_reach_private(account: Account, project: StoredProject | None = None) -> bool:
    """Private addresses, and the server's own files."""
    return account.operator or bool(project and project.allow_private)


def public_only(address: str) -> None:
    """An `AddressGuard`."""
    if not is_public(address):
        raise ConfigError(
            f"{address} is a private or local address, which this project may not reach.",
            "Use a public address, or ask the server's operator to allow private addresses for the project.",
        )


def is_public(address: str) -> bool:
    """What is no IP address in its usual form is not public either."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    if isinstance(parsed, IPv6Address):
        if carried := _carried(parsed):
            return is_public(str(carried))
        if parsed not in _GLOBAL_UNICAST:
            return False
    elif any(parsed in network for network in _PLATFORM_SERVICES):
        return False
    return parsed.is_global and not parsed.is_multicast


def _carried(address: IPv6Address) -> IPv4Address | None:
    """The IPv4 address at which packets for it end up."""
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour
