"""Patterns as trees. Nothing here touches a file.

A regular expression is parsed once, by us. The planner and both engines work from that tree, so they
cannot read one construct in two ways.
"""
