# Generated from spec/ by codegen/templates/cobkit/generated/config_check.py.jinja. Do not edit.
"""The check of cobkit.toml, as cobkit.schema.json states it."""

import re
from collections.abc import Iterator

from cobkit.base.diagnostics import did_you_mean
from cobkit.base.light_typing import Any

Keys = tuple[str | int, ...]


def mistakes(value: Any) -> Iterator[tuple[Keys, str]]:
    """Each with the keys that lead to its place."""
    return _check_0(value, ())


def _check_0(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [dict]
    if not fits:
        yield keys, 'must be a table'
        return
    if 'format' not in value:
        yield keys, "lacks 'format'"
    checks = {'format': _check_1, 'engine': _check_2, 'dialect': _check_3, 'cob_version': _check_4, 'linear_scale': _check_5, 'angular_scale': _check_6, 'rounding': _check_7, 'include': _check_8, 'define': _check_10, 'built_with': _check_12, 'base': _check_13, 'rules': _check_15, 'pack': _check_17, 'exceptions': _check_19, 'held': _check_23}
    for key, item in value.items():
        if key in checks:
            yield from checks[key](item, (*keys, key))
        else:
            yield (*keys, key), "is not a setting" + did_you_mean(key, checks)


def _check_1(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [int] and value in [1]
    if not fits:
        yield keys, 'must be 1'


def _check_2(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = value in ['ta', 'tak', 'spring', 'spring106']
    if not fits:
        yield keys, 'must be "ta" or "tak" or "spring" or "spring106"'


def _check_3(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = value in ['standard', 'scriptor', 'descriptor', 'bos2cob', 'bar', 'bar15', 'bar16']
    if not fits:
        yield keys, 'must be "standard" or "scriptor" or "descriptor" or "bos2cob" or "bar" or "bar15" or "bar16"'


def _check_4(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [int] and (type(value) is str or value > -1) and (type(value) is str or value < 4294967296)
    if not fits:
        yield keys, 'must be a whole number, such as 4 or 6'


def _check_5(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [int, float, str] and (type(value) is not str or re.search('^([1-9][0-9]{0,12}/[1-9][0-9]{0,8}|unknown)$', value)) and (type(value) is str or value > 0) and (type(value) is str or value < 4294967296)
    if not fits:
        yield keys, 'must be a positive number, a fraction in quotes such as "65536/360", or "unknown"'


def _check_6(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [int, float, str] and (type(value) is not str or re.search('^([1-9][0-9]{0,12}/[1-9][0-9]{0,8}|unknown)$', value)) and (type(value) is str or value > 0) and (type(value) is str or value < 4294967296)
    if not fits:
        yield keys, 'must be a positive number, a fraction in quotes such as "65536/360", or "unknown"'


def _check_7(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = value in ['truncate', 'nearest', 'even']
    if not fits:
        yield keys, 'must be "truncate" or "nearest" or "even"'


def _check_8(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_9(item, (*keys, index))


def _check_9(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [str] and (type(value) is not str or re.search('^(?![/\\\\]|[A-Za-z]:)(?!([\\s\\S]*[/\\\\])?\\.\\.([/\\\\]|$))[^\\u0000]{1,1024}$', value))
    if not fits:
        yield keys, 'must be a path inside the game, from the folder of this file'


def _check_10(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_11(item, (*keys, index))


def _check_11(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [str] and (type(value) is not str or re.search('^[A-Za-z_][A-Za-z0-9_-]*(=[^\\r\\n]*)?$', value))
    if not fits:
        yield keys, 'must be NAME or NAME=TEXT'


def _check_12(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_3(item, (*keys, index))


def _check_13(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_14(item, (*keys, index))


def _check_14(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [str] and (type(value) is not str or re.search('^[^\\u0000]{1,1024}$', value))
    if not fits:
        yield keys, 'must be a path'


def _check_15(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [dict]
    if not fits:
        yield keys, 'must be a table'
        return
    for key, item in value.items():
        yield from _check_16(item, (*keys, key))


def _check_16(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = value in ['off', 'info', 'warning', 'error']
    if not fits:
        yield keys, 'must be "off" or "info" or "warning" or "error"'


def _check_17(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [dict]
    if not fits:
        yield keys, 'must be a table'
        return
    checks = {'exclude': _check_18}
    for key, item in value.items():
        if key in checks:
            yield from checks[key](item, (*keys, key))
        else:
            yield (*keys, key), "is not a setting" + did_you_mean(key, checks)


def _check_18(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_9(item, (*keys, index))


def _check_19(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_20(item, (*keys, index))


def _check_20(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [dict]
    if not fits:
        yield keys, 'must be a table'
        return
    if 'files' not in value:
        yield keys, "lacks 'files'"
    checks = {'files': _check_21, 'engine': _check_2, 'dialect': _check_3, 'cob_version': _check_4, 'linear_scale': _check_5, 'angular_scale': _check_6, 'rounding': _check_7, 'include': _check_8, 'define': _check_10, 'output': _check_9, 'skip': _check_22}
    for key, item in value.items():
        if key in checks:
            yield from checks[key](item, (*keys, key))
        else:
            yield (*keys, key), "is not a setting" + did_you_mean(key, checks)


def _check_21(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [list]
    if not fits:
        yield keys, 'must be a list'
        return
    for index, item in enumerate(value):
        yield from _check_9(item, (*keys, index))


def _check_22(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [bool]
    if not fits:
        yield keys, 'must be true or false'


def _check_23(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [dict]
    if not fits:
        yield keys, 'must be a table'
        return
    for key, item in value.items():
        yield from _check_24(item, (*keys, key))


def _check_24(value: Any, keys: Keys) -> Iterator[tuple[Keys, str]]:
    fits = type(value) in [str] and (type(value) is not str or re.search('^[0-9a-f]{8}( [0-9a-f]{8})?$', value))
    if not fits:
        yield keys, 'must be one or two checksums of 8 hexadecimal digits'
