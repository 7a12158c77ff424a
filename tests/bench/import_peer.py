"""What a user would write in place of rti-import, for the folder `record`; see import.sh."""

import sys
from pathlib import Path

import netCDF4
import numpy as np


def read_table(path: Path, reader: str) -> dict[str, np.ndarray]:
    if reader == "pandas":
        import pandas as pd

        rows = pd.read_csv(path, sep="\t").to_numpy(copy=True)
    else:
        rows = np.loadtxt(path)
    rows[rows[:, 4] == 1, 2:4] = np.nan
    return {name: 1e-4 * rows[:, i].reshape(341, 341) for name, i in (("u", 2), ("w", 3))}


def read_image(path: Path) -> dict[str, np.ndarray]:
    from PIL import Image

    counts = Image.open(path).convert("F").resize((300, 300), Image.Resampling.BOX)
    return {"c": (np.asarray(counts)[::-1] - 400) / 50000}


def draw() -> None:
    from PIL import Image

    counts = np.random.default_rng(1).integers(400, 50400, (2048, 2048), dtype=np.uint16)
    Image.fromarray(counts).save("image.tif")


def convert(reader: str) -> None:
    with netCDF4.Dataset("out.nc", "w") as out:
        for frame, path in enumerate(sorted(Path("record").iterdir(), key=lambda p: int(p.stem))):
            fields = read_image(path) if reader == "pillow" else read_table(path, reader)
            for name, values in fields.items():
                if not out.dimensions:
                    for axis, size in zip(("time", "z", "x"), (None, *values.shape), strict=True):
                        out.createDimension(axis, size)
                if name not in out.variables:
                    out.createVariable(name, "f4", ("time", "z", "x"))
                out[name][frame] = values


if __name__ == "__main__":
    if sys.argv[1] == "draw":
        draw()
    else:
        convert(sys.argv[1])
