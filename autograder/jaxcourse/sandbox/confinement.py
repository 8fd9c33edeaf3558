"""Confines a kernel or a worker on Linux: Landlock for files, seccomp for the rest.

It calls the kernel directly, since the libraries for both need a C library that CI images lack,
or do not cover signals. Call `confine` before any thread starts.
"""

import ctypes
import errno
import os
import platform
import stat
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from jaxcourse.sandbox import limits, syscalls

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_NO_NEW_PRIVILEGES, _SET_SECCOMP, _FILTER_MODE = 38, 22, 2
_CAPABILITY_VERSION, _READ_ANY_FILE = 0x20080522, 1 << 2
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/sys/fs/cgroup"),
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system"),
)


def _call(function: str, *arguments: int | bytes | None) -> int:
    wide = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function} failed while confining")
    return result


def _landlock_version() -> int:
    try:
        return _call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def available() -> bool:
    supported = sys.platform == "linux" and platform.machine() in syscalls.ARCHITECTURES
    return supported and _landlock_version() > 0


def _around(root: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """Paths that cover `root`, less anything hidden inside it."""
    if not any(secret.is_relative_to(root) for secret in hidden):
        yield root
    elif root not in hidden:
        for child in root.iterdir():
            yield from () if child.is_symlink() else _around(child, hidden)


def _restrict_files(home: Path, hidden: Sequence[Path]) -> None:
    version = _landlock_version()
    everything = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)) - 1
    signals_and_sockets = 3 if version >= 6 else 0
    handled = struct.pack("=QQQ", everything, 0, signals_and_sockets)
    ruleset = _call("syscall", _CREATE_RULESET, handled, len(handled), 0)

    def allow(path: Path, rights: int) -> None:
        descriptor = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _READ_FILE | _WRITE_FILE | _TRUNCATE
        rule = struct.pack("=Qi", rights & everything, descriptor)
        _call("syscall", _ADD_RULE, ruleset, 1, rule, 0)
        os.close(descriptor)

    libraries = [*sys.path, f"{sys.base_prefix}/lib", str(Path(__file__).parents[1]), *_SYSTEM]
    for root in {Path(name).resolve() for name in libraries if name and os.path.exists(name)}:
        for path in _around(root, hidden):
            allow(path, _READ_FILE | _READ_DIR)
        # Imports list this folder. Names inside it show, and contents do not.
        if root.is_dir() and root not in hidden:
            allow(root, _READ_DIR)
    for path in (home, Path(os.devnull)):
        allow(path, everything)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _restrict_resources() -> None:
    import resource

    # The grader watches resident memory. This only stops one allocation too sudden for that.
    wanted = {
        resource.RLIMIT_DATA: 3 * limits.MEMORY_BYTES,
        resource.RLIMIT_FSIZE: limits.FILE_BYTES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        hard = resource.getrlimit(kind)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (value, value))


def _drop_root_powers() -> None:
    """Root may still read a Python that another user installed, as far as Landlock lets it."""
    for kept in (_READ_ANY_FILE, 0):
        try:
            sets = struct.pack("=6I", kept, kept, 0, 0, 0, 0)
            _call("capset", struct.pack("=Ii", _CAPABILITY_VERSION, 0), sets)
            return
        except OSError as error:
            if error.errno != errno.EPERM or not kept:
                raise


def confine(home: Path, hidden: Sequence[str]) -> None:
    """From now on this process reads only Python's libraries, and writes only in `home`."""
    _restrict_resources()
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _restrict_files(home, [Path(name) for name in hidden])
    _drop_root_powers()
    program = ctypes.create_string_buffer(syscalls.filter_for(platform.machine(), os.getpid()))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    _call("prctl", _SET_SECCOMP, _FILTER_MODE, header, 0, 0)
