"""The installed package as a wheel again. A build tool would need the checkout and the network."""

import base64
import hashlib
from importlib.metadata import distribution, version

from jaxcourse.shipping.contents import package_files, zipped

_WHEEL = b"Wheel-Version: 1.0\nGenerator: jaxcourse\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def name() -> str:
    return f"jaxcourse-{version('jaxcourse')}-py3-none-any.whl"


def _record(path: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{path},sha256={digest},{len(content)}\n"


def build() -> bytes:
    info, installed = f"jaxcourse-{version('jaxcourse')}.dist-info", distribution("jaxcourse")
    files = {**package_files(), f"{info}/WHEEL": _WHEEL}
    for part in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{part}"] = (installed.read_text(part) or "").encode()
    record = "".join(map(_record, files, files.values())) + f"{info}/RECORD,,\n"
    return zipped(files | {f"{info}/RECORD": record.encode()})
