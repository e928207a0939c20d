"""The Panel app. Internal: docs/architecture.md explains how it fits together."""
