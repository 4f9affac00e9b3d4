"""The hashes that lockfiles are made of. Changing one changes the lockfile's format."""

from hashlib import sha256


def digest(*parts: str, length: int = 12) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:length]


def file_digest(data: bytes) -> str:
    """The same for a file whose line ends git converted on checkout."""
    return sha256(data.replace(b"\r\n", b"\n") if b"\r" in data else data).hexdigest()[:16]
