"""Decides whether a text holds a private key, however the key is quoted, escaped or split into lines.

Quoting can change everything around a key but not its base64 body. So a header counts only when a body
follows it, and code that merely mentions a header does not count.
"""

import re

# The constant starts of key bodies, which identify a key even if its header is missing or mangled.
_BODY_SIGNATURES = [
    # PKCS #1 and PKCS #8 RSA; SEC 1 P-256, P-384 and P-521; PKCS #8 EC; Ed25519 and X25519; OpenSSH.
    r"MII[A-Za-z0-9+/]{3}IBAAK[BC]",
    r"MII[A-Za-z0-9+/]{3}IBADANBgkqhkiG9w0BAQEFAAS",
    r"MHcCAQEEI",
    r"MIGkAgEBBD",
    r"MIHcAgEBBE",
    r"AgEAMB[AM]GByqGSM49AgE",
    r"MC4CAQAwBQYDK2V[wu]BCIEI",
    r"b3BlbnNzaC1rZXktdjEAAAAA",
    # A PEM file that was encoded again, as in a kubeconfig: `PRIVATE KEY` at each base64 alignment.
    r"UFJJVkFURSBLRV",
    r"BSSVZBVEUgS0VZ",
    r"QUklWQVRFIEtFW",
]
_SIGNATURE = "|".join(_BODY_SIGNATURES)

# Every text that holds a key has a line that matches this regex, and the index can serve it.
CANDIDATE_PATTERN = rf"PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1|{_SIGNATURE}"

_KEY = re.compile(
    rf"(?:{_SIGNATURE})(?:[A-Za-z0-9+/]|\\/|%2[BF]){{16}}"
    r"|AGE-SECRET-KEY-1[0-9A-Z]{20}|PuTTY-User-Key-File-\d: (?:ssh|ecdsa|sk)-"
)
_HEADER = re.compile(r"BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)? ?-*")
# Directly after a header: a line break, which may be escaped, and then a whole line of base64.
_UNQUOTED_BODY = re.compile(r"""(?:\r?\n|(?:\\+r)?\\+n)\s{0,80}+[A-Za-z0-9+/]++=*+(?:[\r\n\\"'`]|\Z)""")
# Quotes, commands and armor headers may separate a header from the body by this many characters.
_MAX_BODY_DISTANCE = 1_000
_BASE64_RUN = re.compile(r"[A-Za-z0-9][A-Za-z0-9+/]{15,}")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
# The shortest key, Ed25519, has 64 characters, of which escapes may split off some.
_MIN_BODY_LENGTH = 32


def contains_private_key(text: str) -> bool:
    if _KEY.search(text):
        return True
    scanned_end = 0
    for header in _HEADER.finditer(text):
        if _UNQUOTED_BODY.match(text, header.end()):
            return True
        # Windows overlap by at most half, so the time is linear however many headers there are.
        if header.end() + _MAX_BODY_DISTANCE // 2 > scanned_end:
            scanned_end = header.end() + _MAX_BODY_DISTANCE
            if _count_encoded_characters(text[header.end() : scanned_end]) >= _MIN_BODY_LENGTH:
                return True
    return False


def _count_encoded_characters(text: str) -> int:
    return sum(len(run) for run in _BASE64_RUN.findall(text) if _is_encoded(run))


def _is_encoded(run: str) -> bool:
    """Words make up about a third of random base64, and most of an identifier or a path.

    Identifiers as long as a line of a key are rare, so such a run gets the wider bound.
    """
    word_fraction = sum(map(len, _WORD.findall(run))) / len(run)
    return word_fraction < (0.8 if len(run) >= 60 else 0.6)
