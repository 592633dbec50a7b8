from cobkit.base.settings import Settings
from cobkit.loader import load_script
from cobkit.sim.driver import RunOptions, findings_of, play
from cobkit.sim.load import LoadedUnit
from cobkit.workspace import Workspace

HEAD = "piece base, turret, gun; static-var a, b, c, d;\n"


def loaded(text, engine="spring", model=None, definition=None):
    """The text starts on line 2. A listing stands alone."""
    name, text = ("unit.coba", text) if ".script" in text else ("unit.bos", HEAD + text)
    settings = Settings(engine=engine, linear_scale=65536, angular_scale=65536 / 360)
    return LoadedUnit(load_script(name, settings, Workspace(), text.encode()), definition, model)


def life(text, engine="spring", **more):
    return findings_of(play(loaded(text, engine, **more), RunOptions()))
