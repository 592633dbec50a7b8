from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["cobkit*"]), "cobkit.generated"],
    package_dir={"cobkit": "cobkit", "cobkit.generated": "generated/cobkit/generated"},
    package_data={
        "cobkit": ["py.typed"],
        "cobkit.generated": ["include/*.h"],
        "": ["*.css", "*.html", "*.jinja", "*.js", "*.json", "*.lua"],
    },
    include_package_data=False,
)
