"""The Jupyter provisioner through which nbval gets its kernels from the fork server."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any, ClassVar

from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.provisioning import LocalProvisioner

from jaxcourse.sandbox.fork_server import Child

KERNEL_NAME = "jaxcourse-grader"
_SOCKETS = 4


def install_kernelspec(folder: Path) -> None:
    """Make the kernel known to this process alone."""
    spec = {
        "argv": ["started-by-the-provisioner"],
        "display_name": KERNEL_NAME,
        "language": "python",
        "metadata": {"kernel_provisioner": {"provisioner_name": "jaxcourse-provisioner"}},
    }
    (folder / "kernels" / KERNEL_NAME).mkdir(parents=True)
    (folder / "kernels" / KERNEL_NAME / "kernel.json").write_text(json.dumps(spec))
    os.environ["JUPYTER_PATH"] = str(folder)


class _PromptClient(BlockingKernelClient):
    def wait_for_ready(self, timeout: float | None = None) -> None:
        """Both channels have answered. The stock client then waits for 0.2 s of silence as well."""
        deadline = time.monotonic() + (timeout or 60)
        while self.is_alive() and time.monotonic() < deadline:
            self.kernel_info()
            with suppress(Empty):
                self.get_shell_msg(timeout=1)
                self.get_iopub_msg(timeout=0.02)
                return
        raise RuntimeError("the kernel did not answer")


class ForkingProvisioner(LocalProvisioner):
    # Jupyter constructs provisioners itself, so the next launch is described on the class.
    folder: ClassVar[Path]
    start: ClassVar[Callable[[str], Child]]
    process: Any = None

    async def pre_launch(self, **kwargs: Any) -> dict[str, Any]:
        manager: Any = self.parent
        manager.client_factory = _PromptClient
        manager.connection_file = str(self.folder / "kernel.json")
        if os.name == "posix":
            # Sockets in the student's own folder: the kernel needs no network.
            manager.transport, manager.ip = "ipc", str(self.folder / "kernel")
            manager.cache_ports = False
        return await super().pre_launch(**kwargs)

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> Any:
        self.process = type(self).start(str(self.folder / "kernel.json"))
        self.pid = self.process.pid
        # A client that connects too early tries again only after 0.1 s.
        while os.name == "posix" and self.process.poll() is None:
            if len(list(self.folder.glob("kernel-*"))) >= _SOCKETS:
                break
            time.sleep(0.003)
        return self.connection_info

    async def send_signal(self, signum: int) -> None:
        """A grading kernel is never interrupted or reused, so any signal means the end."""
        if self.process:
            self.process.kill()
