"""OpenPIV's window deformation on pairs of frames, for lab.sh.

Usage: piv_openpiv.py scipy|rust WINDOWS OURS.nc IMAGE...

WINDOWS is as in rti-piv, and the images hold pairs in order.
Prints the seconds spent on the pairs, without starting Python or reading them. Unless OURS.nc is
-, it then prints the median and RMS distance from the first field there, in pixels and frames.
"""

import sys
import time

import h5py
import imageio.v3 as imageio
import numpy as np
from openpiv import windef
from scipy.interpolate import RegularGridInterpolator

Field = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def measure(a: np.ndarray, b: np.ndarray, settings: windef.PIVSettings) -> Field:
    """The columns' x, the rows' z, u and w, from the lower left corner and with z up."""
    x, y, u, w, rejected = windef.simple_multipass(a, b, settings)
    z = a.shape[0] - y[::-1, 0]  # OpenPIV has reversed the list of depths, but not the values
    return x[0], z, np.where(rejected, np.nan, u), np.where(rejected, np.nan, w)


def distances(field: Field, name: str) -> np.ndarray:
    x, z, u, w = field
    with h5py.File(name) as ours:
        places = np.stack(np.meshgrid(ours["z"][:], ours["x"][:], indexing="ij"), axis=-1)
        du, dw = (
            RegularGridInterpolator((z, x), theirs, bounds_error=False)(places) - ours[key][0]
            for key, theirs in (("u", u), ("w", w))
        )
    return np.hypot(du, dw)


def main() -> None:
    backend, windows, ours, *names = sys.argv[1:]
    sides = tuple(int(side) for side in windows.split(","))
    settings = windef.PIVSettings(
        windowsizes=sides,
        overlap=tuple(side // 2 for side in sides),
        num_iterations=len(sides),
        backend="auto" if backend == "rust" else backend,  # Rust for whatever it covers
    )
    stacks: list[np.ndarray] = [imageio.imread(name).astype(np.float32) for name in names]
    frames = [frame for stack in stacks for frame in stack.reshape(-1, *stack.shape[-2:])]
    start = time.perf_counter()
    fields = [measure(a, b, settings) for a, b in zip(frames[::2], frames[1::2], strict=True)]
    print(time.perf_counter() - start)
    if ours != "-":
        apart = distances(fields[0], ours)
        print(np.nanmedian(apart), np.sqrt(np.nanmean(apart**2)))


if __name__ == "__main__":
    main()
