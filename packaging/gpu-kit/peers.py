"""Times PyTorch and CuPy on the work of the kit's pipelines. The kit's `check` runs it.

The given folder holds a frame's planes, the settings and our results. It answers there, in rows.tsv.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

# An array of whichever library is in use. The libraries are imported only where they are installed.
Array = Any
Work = Callable[[], Array]

WARM_UP_CALLS = 5
MOST_CALLS = 200
MOST_SECONDS = 3.0
# Relative to the largest value. It admits TF32, which PyTorch's convolutions use by default on newer cards.
TOLERANCE = 0.01


@dataclass
class Row:
    verdict: str  # ok, FAIL or skip
    code: str
    pipeline: str
    detail: str
    device: str = ""
    device_name: str = ""
    milliseconds: float = 0.0


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.numpy = importlib.import_module("numpy")
        self.folder = folder
        self.planes = [self.load(name).astype("uint8") for name in "yuv"]
        plan = json.loads((folder / "plan.json").read_text())
        self.resized: tuple[int, int] = tuple(plan["resized"])
        top, left = plan["corner"]
        _, height, width = self.load("preprocess-fused").shape
        self.crop = (..., slice(top, top + height), slice(left, left + width))
        self.mean, self.std = (
            self.numpy.array(plan[name], "float32").reshape(3, 1, 1) for name in ("mean", "std")
        )
        layers = len(list(folder.glob("weights-*.npy")))
        self.layers = [(self.load(f"weights-{i}"), self.load(f"bias-{i}")) for i in range(layers)]

    def load(self, name: str) -> Array:
        return self.numpy.load(self.folder / f"{name}.npy")


@dataclass
class Peer:
    code: str
    device: str
    device_name: str
    work: dict[str, Work]  # by the name of our pipeline
    to_host: Callable[[Array], Array]
    time_once: Callable[[Work], float]  # in milliseconds, until the work is done


def rgb_channels(y: Array, u: Array, v: Array) -> list[Array]:
    """From full-range BT.601 planes of one size, in floats."""
    u, v = u - 128, v - 128
    return [y + 1.402 * v, y - 0.344136 * u - 0.714136 * v, y + 1.772 * u]


def time_on_host(work: Work) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def pytorch_peer(inputs: Inputs) -> Peer:
    torch = importlib.import_module("torch")
    functional = torch.nn.functional
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    has_gpu = torch.cuda.is_available()
    device = "cuda:0" if has_gpu else "cpu"

    def send(array: Array) -> Array:
        return torch.from_numpy(array).to(device)

    y, chroma = send(inputs.planes[0]), send(inputs.numpy.stack(inputs.planes[1:]))
    mean, std = send(inputs.mean), send(inputs.std)
    layers = [(send(weights), send(bias)) for weights, bias in inputs.layers]

    def picture() -> Array:
        u, v = functional.interpolate(chroma[None].float(), scale_factor=2, mode="nearest")[0]
        return torch.stack(rgb_channels(y.float(), u, v)).clamp_(0, 255)[None]

    def preprocess() -> Array:
        resized = functional.interpolate(picture(), inputs.resized, mode="bilinear", align_corners=False)
        return (resized[0][inputs.crop] - mean) / std

    def convolve() -> Array:
        values = picture()
        for index, (weights, bias) in enumerate(layers):
            values = functional.conv2d(values.relu_() if index > 0 else values, weights, bias, padding=1)
        return values[0]

    def time_by_events(work: Work) -> float:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda.synchronize()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end))

    return Peer(
        f"PyTorch {torch.__version__}",
        device,
        torch.cuda.get_device_name(0) if has_gpu else "the CPU, as PyTorch sees no card",
        {"preprocess-fused": preprocess, "sparse-dense": convolve},
        lambda result: result.cpu().numpy(),
        time_by_events if has_gpu else time_on_host,
    )


def cupy_peer(inputs: Inputs) -> Peer | None:
    cupy = importlib.import_module("cupy")
    if not cupy.is_available():
        return None
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    y, u, v = (cupy.asarray(plane) for plane in inputs.planes)
    mean, std = cupy.asarray(inputs.mean), cupy.asarray(inputs.std)
    zoom = (1, inputs.resized[0] / y.shape[0], inputs.resized[1] / y.shape[1])

    def preprocess() -> Array:
        chroma = (plane.repeat(2, axis=0).repeat(2, axis=1).astype("float32") for plane in (u, v))
        picture = cupy.stack(rgb_channels(y.astype("float32"), *chroma)).clip(0, 255)
        resized = ndimage.zoom(picture, zoom, order=1, mode="nearest", grid_mode=True)
        return (resized[inputs.crop] - mean) / std

    def time_by_events(work: Work) -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        cupy.cuda.Device().synchronize()
        start.record()
        work()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end))

    name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
    work = {"preprocess-fused": preprocess}
    return Peer(f"CuPy {cupy.__version__}", "cuda:0", name, work, cupy.asnumpy, time_by_events)


def measure(peer: Peer, pipeline: str, ours: Array) -> Row:
    work = peer.work[pipeline]
    error = float(abs(peer.to_host(work()) - ours).max() / abs(ours).max())
    detail = f"at most {error:.1e} from our result, relative"
    if not error <= TOLERANCE:
        return Row("FAIL", peer.code, pipeline, detail)
    for _ in range(WARM_UP_CALLS):
        peer.time_once(work)
    deadline = time.monotonic() + MOST_SECONDS
    times = [peer.time_once(work)]
    while len(times) < MOST_CALLS and time.monotonic() < deadline:
        times.append(peer.time_once(work))
    detail = f"median of {len(times)}, {detail}"
    return Row("ok", peer.code, pipeline, detail, peer.device, peer.device_name, statistics.median(times))


def rows(folder: Path) -> Iterator[Row]:
    for code, module, make_peer in (("PyTorch", "torch", pytorch_peer), ("CuPy", "cupy", cupy_peer)):
        missing = [name for name in (module, "numpy") if importlib.util.find_spec(name) is None]
        if missing:
            yield Row("skip", code, "", f"{sys.executable} has no {missing[0]}; --python names another")
            continue
        inputs = Inputs(folder)
        peer = make_peer(inputs)
        if peer is None:
            yield Row("skip", code, "", "it sees no card")
            continue
        for pipeline in peer.work:
            yield measure(peer, pipeline, inputs.load(pipeline))


def main() -> None:
    folder = Path(sys.argv[1])
    lines = ["\t".join(map(str, astuple(row))) + "\n" for row in rows(folder)]
    (folder / "rows.tsv").write_text("".join(lines), encoding="utf-8")
    sys.stdout.writelines(lines)


if __name__ == "__main__":
    main()
