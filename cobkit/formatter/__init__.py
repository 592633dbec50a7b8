"""This module lays out BOS source in one style.

It works on the text as written, so it needs no headers and accepts mistakes.
"""
