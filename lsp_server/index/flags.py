"""The flags of an index entry. Test them with `&`."""

BINARY = 1
# The file is ASCII, so the entry is valid under any encoding that extends ASCII.
ASCII = 2
# Decoding changes the bytes, so a block cannot be read without the rest of its file.
TRANSCODED = 4
# The file is ASCII with no carriage return, so a search need not check for either.
PLAIN = 8
# Some bytes of the file did not decode. Always set together with TRANSCODED.
UNDECODABLE = 16
