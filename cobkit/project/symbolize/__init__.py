"""This package finds the source lines behind the script errors in the log of Spring or Recoil."""
