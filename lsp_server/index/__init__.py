"""The stored index: immutable facts of the form "the file with this stamp contains these keys".

The index does not record which facts are current. Each process decides that by comparing stamps with its own
listing, so a stale, partial or shared index can slow a search but cannot make it wrong.
"""
