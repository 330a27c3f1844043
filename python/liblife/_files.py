"""Saving a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path


def replace(path: str | os.PathLike[str], data: bytes) -> None:
    """Write `data` beside the file, and only then put it in the file's place."""
    target = Path(os.path.realpath(path))
    if target.exists():
        # This fails for a file that may not be written. A pipe or a device cannot be replaced.
        with target.open("ab") as old:
            if not target.is_file():
                old.write(data)
                return
    temporary = target.with_name(f".liblife-{secrets.token_hex(8)}")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary.unlink(missing_ok=True)
