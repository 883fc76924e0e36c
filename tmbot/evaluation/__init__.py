"""Measuring rules, readers and retrievers against labelled data."""
