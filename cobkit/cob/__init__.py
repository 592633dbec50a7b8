"""The COB container and its code."""
