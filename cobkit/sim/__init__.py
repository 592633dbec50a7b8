"""This package plays the life of a unit in the VM, and judges it."""
