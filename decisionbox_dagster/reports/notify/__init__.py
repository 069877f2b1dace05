"""Telling people how a run ended: by webhook, Slack and email."""
