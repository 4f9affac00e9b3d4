"""The server's addresses. Quick to import: `dragoman accounts` needs no web framework."""

import os
from urllib.parse import urlsplit

from dragoman.errors import ConfigError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
OPERATOR = "operator"
"""The account that `serve` makes for whoever started it."""
SIGN_IN_PATH = "/sign-in"


def public_url() -> str | None:
    """`DRAGOMAN_PUBLIC_URL`: where browsers and forges reach the server."""
    given = os.environ.get("DRAGOMAN_PUBLIC_URL", "").strip().rstrip("/")
    if not given:
        return None
    if not is_web_url(given) or urlsplit(given).path:
        raise ConfigError(
            "DRAGOMAN_PUBLIC_URL is not a scheme and a host.",
            "Write it as https://dragoman.example.com, with no path.",
        )
    return given.lower()


def is_web_url(text: str) -> bool:
    """HTTP or HTTPS, with none of the parts in which people put secrets: a user, a query, a fragment."""
    try:
        parts = urlsplit(text)
        has_address = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    plain = text.isprintable() and not set(text) & set(" ?#\\") and "@" not in parts.netloc
    return parts.scheme in ("http", "https") and has_address and plain


def local_url(host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> str:
    host = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def sign_in_link(base_url: str, secret: str) -> str:
    return f"{base_url}{SIGN_IN_PATH}?key={secret}"
