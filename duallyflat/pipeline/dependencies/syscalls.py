"""On Linux, notes the files that compiled code and other programs open, in the way that strace does.

A seccomp filter stops the task and its children at each system call that takes a path, and at no other.
A supervising parent reads the path, and lets the call go on unchanged.
"""

import ctypes
import os
import platform
import re
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from duallyflat.pipeline.dependencies.access_log import AccessLog
from duallyflat.pipeline.dependencies.scope import absolute


class _Call(NamedTuple):
    action: str
    path: int  # which argument it is
    is_at: bool  # whether the argument before that is the folder that the path starts from
    numbers: tuple[int | None, int | None]  # on x86-64 and on ARM64


_CALLS = {
    "open": _Call("open", 0, False, (2, None)),
    "openat": _Call("open", 1, True, (257, 56)),
    "openat2": _Call("open by struct", 1, True, (437, 437)),
    "creat": _Call("create", 0, False, (85, None)),
    "execve": _Call("files", 0, False, (59, 221)),
    "stat": _Call("exists", 0, False, (4, None)),
    "lstat": _Call("exists", 0, False, (6, None)),
    "newfstatat": _Call("exists", 1, True, (262, 79)),
    "statx": _Call("exists", 1, True, (332, 291)),
    "access": _Call("exists", 0, False, (21, None)),
    "faccessat": _Call("exists", 1, True, (269, 48)),
    "faccessat2": _Call("exists", 1, True, (439, 439)),
    "readlink": _Call("links", 0, False, (89, None)),
    "readlinkat": _Call("links", 1, True, (267, 78)),
    "mkdir": _Call("mkdir", 0, False, (83, None)),
    "mkdirat": _Call("mkdir", 1, True, (258, 34)),
    "rename": _Call("create", 1, False, (82, None)),
    "renameat": _Call("create", 3, True, (264, 38)),
    "renameat2": _Call("create", 3, True, (316, 276)),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # a column of `numbers`, and AUDIT_ARCH

# From linux/ptrace.h, linux/seccomp.h, linux/prctl.h and linux/wait.h.
_CONT, _SEIZE, _LISTEN, _GET_SYSCALL_INFO = 7, 0x4206, 0x4208, 0x420E
_OPTIONS = 0x2 | 0x4 | 0x8 | 0x80 | 0x100000  # TRACEFORK, TRACEVFORK, TRACECLONE, TRACESECCOMP, EXITKILL
_EVENT_SECCOMP, _EVENT_STOP = 7, 128
_SET_SECCOMP, _MODE_FILTER, _SET_NO_NEW_PRIVS = 22, 2, 38
_ALLOW, _TRACE = 0x7FFF0000, 0x7FF00000
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALL_THREADS = 0x40000000
_AT_FDCWD = -100
_INFO = struct.Struct("24xQ6Q")  # struct ptrace_syscall_info, as far as the call's number and arguments

# A Python that ignores our `sitecustomize` reads this in place of the module.
_BYTECODE = re.compile(r"__pycache__/(\w+)\.[^/]*\.pyc$")
# TeX lists the current folder for each file that is not there, to try its name in another case.
_TEX_PROGRAMS = re.compile(r"tex$|^dvi|^kpse")


def watch(log: AccessLog) -> bool:
    """Whether system calls are seen from now on. If so, this returns in a child of the calling process."""
    if not _is_supported():
        return False
    column, architecture = _MACHINES[platform.machine()]
    calls = {number: call for call in _CALLS.values() if (number := call.numbers[column]) is not None}
    libc = ctypes.CDLL(None)
    libc.ptrace.argtypes = libc.prctl.argtypes = [ctypes.c_ulong] * 4
    reader, writer = os.pipe()
    if task := os.fork():
        try:
            # It fails under a debugger, or where the system forbids it.
            is_attached = os.access(f"/proc/{task}/mem", os.R_OK) and not libc.ptrace(
                _SEIZE, task, 0, _OPTIONS
            )
            os.write(writer, bytes([is_attached]))
            _Supervisor(libc, calls, log).run(task)
        finally:
            os._exit(1)  # which kills all that it traces
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        return pipe.read(1) == b"\x01" and _stop_at(libc, architecture, [*calls])


def _is_supported() -> bool:
    if sys.platform != "linux" or os.environ.get("DUALLYFLAT_PTRACE") == "0":
        return False
    release = [int(number) for number in re.findall(r"\d+", platform.release())[:2]]
    return platform.machine() in _MACHINES and sys.maxsize > 2**32 and release >= [5, 3]


def _stop_at(libc: ctypes.CDLL, architecture: int, numbers: list[int]) -> bool:
    """Installs the filter. An instruction is its code, how far to jump if true and if false, and a value."""
    program = [
        (_LOAD, 0, 0, 4),
        (_JUMP_IF_EQUAL, 0, len(numbers) + 1, architecture),
        (_LOAD, 0, 0, 0),
        *((_JUMP_IF_EQUAL, len(numbers) - index, 0, number) for index, number in enumerate(numbers)),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _TRACE),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, ctypes.c_ulong(0))
    return not libc.prctl(_SET_SECCOMP, _MODE_FILTER, ctypes.addressof(header), 0)


class _Supervisor:
    def __init__(self, libc: ctypes.CDLL, calls: dict[int, _Call], log: AccessLog) -> None:
        self._ptrace, self._calls, self._log = libc.ptrace, calls, log
        self._info = ctypes.create_string_buffer(_INFO.size)
        self._ignored = {b""}  # each run of TeX asks for the same thousands of the system's files

    def run(self, task: int) -> NoReturn:
        while True:
            thread, status = os.waitpid(-1, _ALL_THREADS)
            if not os.WIFSTOPPED(status):
                if thread == task:
                    os._exit(0)
                continue
            event, received = status >> 16, os.WSTOPSIG(status)
            if event == _EVENT_SECCOMP:
                with suppress(OSError, OverflowError):  # a bad address or folder, which the call will report
                    self._inspect(thread)
            is_suspended = event == _EVENT_STOP and received != signal.SIGTRAP
            self._ptrace(_LISTEN if is_suspended else _CONT, thread, 0, 0 if event else received)

    def _inspect(self, thread: int) -> None:
        if self._ptrace(_GET_SYSCALL_INFO, thread, _INFO.size, ctypes.addressof(self._info)) < 0:
            return
        number, *arguments = _INFO.unpack(self._info)
        if not (call := self._calls.get(number)):
            return  # another filter's
        if call is _CALLS["execve"]:
            self._log.forget()  # so that the notes made while a program runs are all that it looked up
        if (name := _memory(thread, arguments[call.path], 4096).partition(b"\0")[0]) in self._ignored:
            return
        typed, scope = _BYTECODE.sub(r"\1.py", os.fsdecode(name)), self._log.scope
        handle = ctypes.c_int(arguments[call.path - 1]).value if call.is_at else _AT_FDCWD
        start = f"/proc/{thread}/cwd" if handle == _AT_FDCWD else f"/proc/{thread}/fd/{handle}"
        path = absolute(typed, "/" if typed.startswith("/") else os.readlink(start))  # noqa: PTH115
        if scope.excludes(path) or scope.is_system(path):
            if typed.startswith("/") and "/../" not in typed:
                self._ignored.add(name)
            return
        # Outside the project, programs try places where they might be installed, and Pythons list their path.
        if scope.is_in_project(path) or (Path(path).parent.exists() and path not in sys.path):
            self._note(thread, call.action, path, arguments[call.path + 1])

    def _note(self, thread: int, action: str, path: str, flags: int) -> None:
        if action == "open by struct":
            action, flags = "open", int.from_bytes(_memory(thread, flags, 8), sys.byteorder)
        is_folder = Path(path).is_dir()
        if action in ("create", "mkdir"):
            self._log.note("mkdir" if action == "mkdir" else "create", path)
        elif action == "links":
            if Path(path).is_symlink():
                self._log.note("links", path)
        elif action == "exists" or (action == "open" and flags & os.O_PATH):
            if not is_folder:  # imports look at every folder on their path
                self._log.note("exists", path)
        elif action == "files":
            self._log.note("files", path)
        elif flags & os.O_DIRECTORY:
            if not _TEX_PROGRAMS.search(Path(f"/proc/{thread}/comm").read_text()):
                self._log.note("scan", path)
        elif not is_folder:
            self._log.note_open(path, flags)


def _memory(thread: int, address: int, most: int) -> bytes:
    handle = os.open(f"/proc/{thread}/mem", os.O_RDONLY)
    try:
        return os.pread(handle, most, address)
    finally:
        os.close(handle)
