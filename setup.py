"""This script builds the package. With a C compiler, mypyc compiles the hot modules; COBKIT_PURE=1 skips that."""

import os
import re
import sys
import tempfile
from pathlib import Path

from setuptools import Distribution, Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# mypyc cannot compile a subclass of str, or a class that has a cached_property or an uncompiled subclass.
# A compiled named tuple imports `typing`, so those that a small job needs stay out.
# A module is compiled if it has the comment `# native: GROUP`.
# Each group is one library, which only the commands that need it load.
NATIVE_MARK = re.compile(r"^# native: (\w+)$", re.MULTILINE)


class OptionalBuild(build_ext):
    """The same source runs without its extensions, so a failed build is no reason to fail the install."""

    def build_extensions(self):
        if self.compiler.compiler_type == "unix":
            # Otherwise each call within a library goes through its table of symbols, and none is inlined.
            # On ARM, the compiler would also fuse `a * b + c`, which rounds unlike Python and the engines.
            flags = ["-fvisibility=hidden", "-ffp-contract=off"]
            for extension in self.extensions:
                extension.extra_compile_args = [*extension.extra_compile_args, *flags]
        super().build_extensions()

    def run(self):
        self.parallel = True
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            print(f"cobkit stays in pure Python: {error}", file=sys.stderr)
            for path in filter(os.path.exists, self.get_outputs()):
                os.remove(path)
            self.extensions.clear()


def can_compile():
    """Tells whether there is a C compiler. Without one, the time that mypyc takes to write C would be wasted."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return NULL; }\n")
        probe = Distribution({"ext_modules": [Extension("probe", [str(source)])]}).get_command_obj("build_ext")
        probe.build_lib = probe.build_temp = folder
        probe.ensure_finalized()
        try:
            probe.run()
        except (BaseError, CCompilerError):
            return False
    return True


def native_groups():
    """Returns the paths of the marked modules, with the name of the library that they share."""
    groups = {}
    for path in sorted([*Path("cobkit").rglob("*.py"), *Path("generated").rglob("*.py")]):
        if mark := NATIVE_MARK.search(path.read_text(encoding="utf-8")):
            groups.setdefault(f"cobkit._native_{mark[1]}", []).append(str(path))
    return [(paths, library) for library, paths in groups.items()]


def extensions():
    """Returns the libraries to build, which are none if the package is to stay in pure Python."""
    # In an editable install, an extension would hide each edit of its module.
    is_building = {"bdist_wheel", "build_ext"} & set(sys.argv)
    if os.environ.get("COBKIT_PURE") or sys.implementation.name != "cpython" or not is_building or not can_compile():
        return []
    groups = native_groups()
    try:
        from mypyc.build import mypycify

        # The libraries that other modules use are not installed while a wheel is built.
        options = ["--follow-imports=silent", "--ignore-missing-imports"]
        modules = [path for paths, _ in groups for path in paths]
        return mypycify([*options, *modules], separate=groups, opt_level="2", debug_level="0")
    except (ImportError, SystemExit):
        return []


setup(
    packages=[*find_packages(include=["cobkit*"]), "cobkit.generated"],
    package_dir={"cobkit": "cobkit", "cobkit.generated": "generated/cobkit/generated"},
    package_data={
        "cobkit": ["py.typed"],
        "cobkit.generated": ["include/*.h"],
        "": ["*.css", "*.html", "*.jinja", "*.js", "*.json", "*.lua"],
    },
    include_package_data=False,
    ext_modules=extensions(),
    cmdclass={"build_ext": OptionalBuild},
)
