import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

import cobkit
from cobkit import CobkitError, Settings

ROOT = Path(__file__).parent.parent
EXAMPLE = ROOT / "examples" / "outpost"


def with_slashes(text):
    """Text with the paths of Windows as other systems write them. In JSON, their backslashes are doubled."""
    return text.replace("\\\\", "/").replace("\\", "/")


def build(text, **settings):
    return cobkit.compile_text(text, Settings(**settings))


def code(text, script=None, **settings):
    """The instructions as one line, with a constant as its bare value."""
    return " ".join(
        str(i.operands[0]) if i.mnemonic == "PUSH_CONST" else ":".join([i.mnemonic, *map(str, i.operands)])
        for i in build(text, **settings).cob.instructions(script)
    )


def body(statements, **settings):
    """The code of statements that may use the pieces base and gun and the statics a, b, c and d."""
    listing = code(f"piece base, gun; static-var a, b, c, d; F() {{ {statements}\n __fallthrough; }}", **settings)
    for number, name in enumerate("abcd"):
        listing = listing.replace(f"PUSH_STATIC:{number}", name).replace(f"POP_STATIC:{number}", f"={name}")
    return listing


def errors(text, **settings):
    with pytest.raises(CobkitError) as caught:
        build(text, **settings)
    return [diagnostic for diagnostic in caught.value.diagnostics if diagnostic.severity == "error"]


def page_of_the_viewer(command):
    """Starts `cobkit view`, which runs until it is stopped, and returns the page that it serves."""
    with subprocess.Popen([*command, "--no-browser"], stdout=subprocess.PIPE) as viewer:
        try:
            with build_opener(ProxyHandler({})).open(viewer.stdout.readline().decode().strip(), timeout=60) as answer:
                return answer.read()
        finally:
            viewer.kill()
