"""Which texts count as holding a private key."""

import base64
import json
import random
import re
import textwrap
import urllib.parse

import pytest

from lsp_server.service.private_keys import CANDIDATE_PATTERN, contains_private_key
from tests.keys import LABELS, format_header, generate_pem_lines

QUOTING_STYLES = {
    "plain": "\n".join,
    "crlf": "\r\n".join,
    "one line": " ".join,
    "echo": lambda lines: "\n".join(f'echo "{line}" >> "$HOME/deploy"' for line in lines),
    "echo, single quotes": lambda lines: "\n".join(f"echo '{line}' | tee -a key" for line in lines),
    "dockerfile": lambda lines: "RUN " + " && \\\n    ".join(f'echo "{line}" >> /k' for line in lines),
    "batch": lambda lines: "\r\n".join(f"echo {line}>>key.txt" for line in lines),
    "printf": lambda lines: "printf '%s\\n' " + " ".join(f"'{line}'" for line in lines),
    "append calls": lambda lines: "\n".join(f'builder.append("{line}").append(NEWLINE);' for line in lines),
    "concatenation": lambda lines: " +\n".join(f'"{line}\\n"' for line in lines),
    "adjacent literals": lambda lines: "\n".join(f'"{line}"' for line in lines),
    "php": lambda lines: " . PHP_EOL .\n".join(f"'{line}'" for line in lines),
    "json string": lambda lines: json.dumps({"key": "\n".join(lines)}).replace("/", "\\/"),
    "json in json": lambda lines: json.dumps(json.dumps("\n".join(lines))),
    "json array": json.dumps,
    "yaml": lambda lines: "key: |\n" + textwrap.indent("\n".join(lines), "    "),
    "comment": lambda lines: textwrap.indent("\n".join(lines), "# "),
    "diff": lambda lines: textwrap.indent("\n".join(lines), "+"),
    "xml": lambda lines: "".join(f"<line>{line}</line>" for line in lines),
    "entities": "&#10;".join,
    "constants": lambda lines: f'BEGIN = "{lines[0]}"\nEND = "{lines[-1]}"\nBODY = "{"".join(lines[1:-1])}"',
    "base64": lambda lines: base64.b64encode("\n".join(lines).encode()).decode(),
}


def assert_detected(text):
    assert contains_private_key(text), text
    assert any(re.search(CANDIDATE_PATTERN, line) for line in text.splitlines()), text


@pytest.mark.parametrize("style", QUOTING_STYLES)
def test_a_key_is_detected_however_it_is_quoted(style):
    rng = random.Random(style)
    for label in LABELS:
        for byte_count in (48, 121, 1200):
            assert_detected(QUOTING_STYLES[style](generate_pem_lines(rng, label, byte_count)))


@pytest.mark.parametrize(
    "prefix",
    [
        "308204a30201000282010100",
        "308204bd020100300d06092a864886f70d0101010500048204a7",
        "30770201010420",
        "308187020100301306072a8648ce3d020106082a8648ce3d030107",
        "302e020100300506032b657004220420",
        (b"openssh-key-v1\0\0\0\0\4none").hex(),
    ],
)
def test_a_key_of_a_known_format_is_detected_without_its_header(prefix):
    body = base64.b64encode(bytes.fromhex(prefix) + random.Random(prefix).randbytes(64)).decode()
    assert_detected(f'KEY = "{body}"')
    assert_detected(urllib.parse.quote(f"{format_header('PRIVATE KEY')}\n{body}"))


def test_armor_headers_may_precede_the_body():
    header, *rest = generate_pem_lines(random.Random(1), "RSA PRIVATE KEY", 600)
    assert_detected("\n".join([header, "Proc-Type: 4,ENCRYPTED", "DEK-Info: DES-EDE3-CBC,0A1B", "", *rest]))


def test_putty_and_age_keys():
    assert_detected("PuTTY-User-Key-" + "File-3: ssh-ed25519\nEncryption: none\n")
    assert_detected('echo "AGE-SECRET-' + "KEY-1" + "QZ7X" * 14 + '"')


@pytest.mark.parametrize(
    "template",
    [
        'HEADER = "{}"',
        'HEADER = "{}"\nFOOTER = "-----END"\n',
        'if line.startswith("{}"):\n    return parsePKCS8PrivateKeyFromPemBlock(line)\n',
        'headers = [\n    "{0}",\n    "{0}",\n]',
        'pem = "{}\\n" + body + "\\n"',
        'pem = f"{}\\n{{body}}\\n"',
        "# A key file starts with {}\nimport os\n",
        "The first line is `{}`. See https://example.com/documentation/security/private/keys/formats\n",
        "{}\n...\n",
        'text.replace("{}", "")\n' + "/" * 80 + "\nspec = new PKCS8EncodedKeySpec(decodedPrivateKeyBytes);",
        'grep -q -e "{}" -e "PuTTY-User-Key-File-2:" -e AGE-SECRET-KEY-1 -e MHcCAQEEI "$file"',
    ],
)
def test_code_that_mentions_a_header_holds_no_key(template):
    assert not contains_private_key(template.format(format_header("RSA PRIVATE KEY")))


def test_public_keys_and_certificates_are_not_private_keys():
    for label in ("PUBLIC KEY", "CERTIFICATE"):
        assert not contains_private_key("\n".join(generate_pem_lines(random.Random(1), label, 600)))


def test_a_key_is_detected_after_any_number_of_mentions():
    key = QUOTING_STYLES["echo"](generate_pem_lines(random.Random(1), "EC PRIVATE KEY", 48))
    for header_count in [*range(60), 50_000]:
        assert_detected(f'see("{format_header("PRIVATE KEY")}");\n' * header_count + key)
