"""This folder has the page: its HTML, its style and its JavaScript modules."""
