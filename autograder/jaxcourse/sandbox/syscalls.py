"""The seccomp filter: no network, no new process, and no hold on any other process."""

import errno
import struct

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's number on x86_64 and on aarch64, which lacks some.
Numbers = tuple[int, int | None]
_REFUSED: dict[str, Numbers] = {
    "connect": (42, 203),
    "execve": (59, 221),
    "execveat": (322, 281),
    "fork": (57, None),
    "vfork": (58, None),
    "tkill": (200, 130),
    "pidfd_send_signal": (424, 424),
    "io_uring_setup": (425, 425),
    "open_by_handle_at": (304, 265),
    "unshare": (272, 97),
    "memfd_create": (319, 279),
    "shmget": (29, 194),
    "truncate": (76, 45),
}
# Landlock guards neither a file's mode, owner and times nor another process's priority.
# Libraries expect these calls to succeed, so they do nothing instead of failing.
_IGNORED: dict[str, Numbers] = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "setpriority": (141, 140),
    "sched_setscheduler": (144, 119),
    "sched_setattr": (314, 274),
    "sched_setaffinity": (203, 122),
}
_ONLY_ON_ITSELF: dict[str, Numbers] = {
    "kill": (62, 129),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
}
_SOCKET, _SOCKETPAIR, _CLONE, _CLONE3 = (41, 198), (53, 199), (56, 220), (435, 435)
_UNIX, _STREAM, _THREAD = 1, 1, 0x10000
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST, _SECOND = 0, 4, 16, 24


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_true, skip_if_false, value)


def _fail(code: int) -> bytes:
    return _step(_RETURN, 0x00050000 | code)


def filter_for(machine: str, pid: int) -> bytes:
    allow, refuse = _step(_RETURN, 0x7FFF0000), _fail(errno.EPERM)
    first = _step(_LOAD, _FIRST)

    def on(numbers: Numbers, *body: bytes) -> list[bytes]:
        number = numbers[list(ARCHITECTURES).index(machine)]
        return [] if number is None else [_step(_IF_EQUAL, number, 0, len(body)), *body]

    steps = [_step(_LOAD, _ARCHITECTURE), _step(_IF_EQUAL, ARCHITECTURES[machine], 1), refuse]
    # Numbers from 2**30 are another set of names for the same calls.
    steps += [_step(_LOAD, _NUMBER), _step(_IF_AT_LEAST, 2**30, 0, 1), refuse]
    for numbers in _REFUSED.values():
        steps += on(numbers, refuse)
    for numbers in _IGNORED.values():
        steps += on(numbers, _fail(0))
    for numbers in _ONLY_ON_ITSELF.values():
        steps += on(numbers, first, _step(_IF_EQUAL, 0, 2), _step(_IF_EQUAL, pid, 1), refuse, allow)
    is_unix = [first, _step(_IF_EQUAL, _UNIX, 0, 3)]
    is_stream = [_step(_LOAD, _SECOND), _step(_AND, 0xF), _step(_IF_EQUAL, _STREAM, 1)]
    # ZeroMQ aborts on any other error, when it looks for network interfaces.
    for numbers in (_SOCKET, _SOCKETPAIR):
        steps += on(numbers, *is_unix, *is_stream, _fail(errno.EOPNOTSUPP), allow)
    steps += on(_CLONE, first, _step(_IF_ANY_BIT, _THREAD, 1), refuse, allow)
    # Its flags cannot be read here. Told that it is missing, the C library falls back on clone.
    steps += on(_CLONE3, _fail(errno.ENOSYS))
    return b"".join([*steps, allow])
