"""Plumbing that every layer shares: errors, safe text, atomic saves, the trio bridge."""
