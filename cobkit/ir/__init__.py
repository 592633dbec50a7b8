"""This package lifts bytecode to the intermediate representation, and analyses it."""
