"""Encrypting secrets at rest."""

import os
import secrets
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from filelock import FileLock

from dragoman.errors import ConfigError
from dragoman.home import home

SHORTEST_KEY = 32
_VERSION = b"\x01"
_NONCE_BYTES = 12


class Vault:
    """AES-GCM. A secret opens only for the purpose that it was sealed for, so moving it to another row is useless."""

    def __init__(self, key: str) -> None:
        self._cipher = AESGCM(HKDF(SHA256(), 32, salt=None, info=b"dragoman vault").derive(os.fsencode(key)))

    def seal(self, secret: str, purpose: str) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return _VERSION + nonce + self._cipher.encrypt(nonce, secret.encode(), purpose.encode())

    def open(self, sealed: bytes, purpose: str) -> str:
        body = sealed.removeprefix(_VERSION)
        try:
            return self._cipher.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], purpose.encode()).decode()
        except InvalidTag:
            raise ConfigError(
                "A stored secret cannot be decrypted with this server's key.",
                "Give every replica the DRAGOMAN_SECRET_KEY that it was stored with, or enter the secret again.",
            ) from None


def open_vault() -> Vault:
    """With the key in `DRAGOMAN_SECRET_KEY`, or else the one in `DRAGOMAN_HOME`, which is made on first use."""
    path = home() / "secret.key"
    given = os.environ.get("DRAGOMAN_SECRET_KEY")
    key = (given or _stored_key(path)).strip()
    if len(key) < SHORTEST_KEY:
        raise ConfigError(
            f"The encryption key has fewer than {SHORTEST_KEY} characters.",
            "Use a long random one, such as the output of `openssl rand -base64 32`.",
            path="DRAGOMAN_SECRET_KEY" if given else str(path),
        )
    return Vault(key)


def _stored_key(path: Path) -> str:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _write_key(path)
        return path.read_text()
    except OSError as error:
        raise ConfigError(
            f"Cannot keep the encryption key: {error.strerror}.",
            "Set DRAGOMAN_SECRET_KEY, or make DRAGOMAN_HOME writable.",
            path=str(path),
        ) from error


def _write_key(path: Path) -> None:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        print(secrets.token_urlsafe(32), file=file, flush=True)
        os.fsync(file.fileno())
    draft.rename(path)
