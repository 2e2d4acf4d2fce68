"""Moved to loader/entities.py."""

from arborvec.loader.entities import on_graph as on_graph
