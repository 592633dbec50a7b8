"""This module writes a file so that it ends up either old or new, and never half written."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress

from cobkit.base.diagnostics import refusal
from cobkit.fs.paths import is_null_device, split_archive

# On Windows a file cannot be replaced while another program, such as a virus scanner, has it open.
_RETRY_SECONDS: tuple[float, ...] = (0.01, 0.03, 0.1, 0.3, 0.6, 1.0) if os.name == "nt" else ()

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)

_drafts: set[str] = set()
"""These are the temporary files that are being written."""


def write_atomically(path: str, data: bytes, is_new: bool = False) -> None:
    """Writes a whole file or leaves it as it was. Missing folders are made. `is_new` saves a look at the disk."""
    if is_null_device(path):
        return
    if split_archive(path)[1]:
        raise refusal(path, "cannot write into an archive; unpack it first")
    is_taken = not is_new and os.path.lexists(path)
    # On Windows, the real path also has the letter case of the name, which the new file must keep.
    target = os.path.realpath(path) if is_taken and (os.name == "nt" or os.path.islink(path)) else path
    try:
        exists = is_taken and os.path.exists(target)
        if exists and not os.path.isfile(target):
            with open(target, "wb", opener=_open_without_waiting) as device:
                device.write(data)
        elif exists and not os.access(target, os.W_OK):
            raise refusal(path, "cannot write it: the file is read-only")
        else:
            _write_through_draft(target, data, exists)
    except OSError as error:
        raise refusal(path, f"cannot write it: {error.strerror}") from None


def write_new(path: str, data: bytes) -> bool:
    """Makes a file that gets its name only once it is whole. Tells whether the name was free and the disk can do this.

    Unlike a draft, this leaves nothing behind if the process is killed, and cannot replace a file that has just come.
    """
    if sys.platform == "linux":
        with suppress(OSError):
            descriptor = os.open(os.path.dirname(path) or ".", os.O_WRONLY | os.O_TMPFILE, 0o666)
            try:
                _write_all(descriptor, data)
                # Python follows the link in /proc only if it is given a descriptor.
                os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
                return True
            finally:
                os.close(descriptor)
    return False


def discard_drafts() -> None:
    """Removes the temporary files of a process that is about to end in the middle of its work."""
    for draft in list(_drafts):
        _remove(draft)


def _write_through_draft(target: str, data: bytes, exists: bool) -> None:
    name = os.path.basename(target)
    draft = f"{target.removesuffix(name)}.{name[:100]}.{os.getpid()}.tmp"
    try:
        _drafts.add(draft)
        descriptor = _create(draft)
        try:
            _write_all(descriptor, data)
        finally:
            os.close(descriptor)
        if exists:
            os.chmod(draft, os.stat(target).st_mode)
        _replace(draft, target)
    except BaseException:
        _remove(draft)
        raise
    finally:
        _drafts.discard(draft)


def _write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, memoryview(data)[written:])


def _create(draft: str) -> int:
    """Opens without a file object, whose system calls cost more than writing a script does."""
    try:
        return os.open(draft, _NEW_FILE, 0o666)
    except OSError:
        os.makedirs(os.path.dirname(draft) or ".", exist_ok=True)
        # Whatever has this name already is stale, or a link that would lead the write elsewhere.
        _remove(draft)
        return os.open(draft, _NEW_FILE, 0o666)


def _replace(draft: str, target: str) -> None:
    for seconds in _RETRY_SECONDS:
        try:
            return os.replace(draft, target)
        except PermissionError:
            time.sleep(seconds)
    try:
        return os.replace(draft, target)
    except PermissionError as error:
        if _RETRY_SECONDS:
            error.strerror = f"{error.strerror}; another program may have it open"
        raise


def _open_without_waiting(path: str, flags: int) -> int:
    """Opens a device. A pipe that nothing reads gives an error, and not a wait without end."""
    if sys.platform == "win32":
        return os.open(path, flags)
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def _remove(path: str) -> None:
    if os.path.lexists(path):
        with suppress(OSError):
            os.remove(path)
