"""Generates text in the shape of private keys, so that no file of this repository holds one."""

import base64
import textwrap

LABELS = [f"{kind}PRIVATE KEY" for kind in ("", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED ")] + [
    "PGP PRIVATE KEY BLOCK"
]


def format_header(label):
    return f"-----BEGIN {label}-----"


def generate_pem_lines(rng, label, byte_count):
    body = base64.b64encode(rng.randbytes(byte_count)).decode()
    return [format_header(label), *textwrap.wrap(body, 64), f"-----END {label}-----"]
