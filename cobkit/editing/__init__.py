"""This package lets a program change scripts through their syntax trees."""
