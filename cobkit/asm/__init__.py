"""Listings: code as one instruction a line."""
