import os

_generated = os.path.join(os.path.dirname(__path__[0]), "generated", "cobkit")
if os.path.isdir(_generated):
    __path__.append(_generated)
