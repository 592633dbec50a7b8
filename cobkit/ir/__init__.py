"""The intermediate representation (IR) holds code as functions, statements and expressions, with their analyses."""
