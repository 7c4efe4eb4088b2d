"""Codes that let somebody in. Only their digests are stored, and each expires by itself."""

import secrets
from hashlib import sha256

from milligan_protocol.text import CODE_ALPHABET, bare_code
from milligan_server.store.keys import in_shard, shard_of


def new_code(length: int) -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(length))


def digest_of(typed: str) -> str:
    code = bare_code(typed).encode(errors="replace")
    return sha256(b"milligan-code-v1\0" + code).hexdigest()[:32]


def key_of(kind: str, code_digest: str) -> str:
    return in_shard(shard_of(code_digest), f"{kind}:{code_digest}")
