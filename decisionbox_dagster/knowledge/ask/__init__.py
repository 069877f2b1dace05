"""Answering a question from a project's findings, documents and warehouse."""
