"""This package reads and writes files and archives, with names in any letter case."""
