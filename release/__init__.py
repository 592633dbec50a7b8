"""This package builds what users download, and tries each of those files."""
