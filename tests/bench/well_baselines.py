"""The Well's baselines in PyTorch: their golden vectors, and their time a step.

    well_baselines.py golden TESTDATA
    well_baselines.py time --what train --model fno --grid 128x128

Needs the_well 1.2, neuraloperator 0.3.0, tensorly, tensorly-torch and opt_einsum.
"""

import argparse
import importlib.abc
import importlib.util
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import torch


class Absent(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Stands in for what the packages import only for other models and for logging."""

    def find_spec(self, name, path, target=None):
        unused = {"timm", "torch_harmonics", "torchvision", "wandb", "huggingface_hub"}
        if name.split(".")[0] in unused:
            return importlib.util.spec_from_loader(name, self, is_package=True)
        return None

    def create_module(self, spec):
        return MagicMock(__path__=[], PyTorchModelHubMixin=type("Mixin", (), {}))

    def exec_module(self, module):
        pass


def build(name, grid, context, hidden, modes=(16, 16, 16), **unet):
    sys.meta_path.insert(0, Absent())
    from the_well.benchmark import models

    fields = 1 + len(grid)
    shape = (context * fields, fields, len(grid), grid)
    if name == "convnext-unet":
        return models.UNetConvNext(*shape, init_features=hidden, **unet)
    return getattr(models, name.upper())(*shape, *modes, hidden_channels=hidden)


class Emulator:
    """A model between the package's own z-scores and formatter. Frames are [b, t, ..., c]."""

    def __init__(self, model):
        from the_well.data.data_formatter import DefaultChannelsFirstFormatter
        from the_well.data.normalization import ZScoreNormalization

        rank = model.n_spatial_dims
        self.model = model
        self.stats = {
            "mean": {"concentration": 0.45, "velocity": [0.02, -0.03, 0.01][:rank]},
            "std": {"concentration": 0.4, "velocity": [0.2, 0.3, 0.25][:rank]},
        }
        stats = self.stats | {f"{key}_delta": value for key, value in self.stats.items()}
        self.scores = ZScoreNormalization(stats, ["concentration", "velocity"], [])
        self.formatter = DefaultChannelsFirstFormatter(None)

    def predict(self, scores):
        (x,), _ = self.formatter.process_input({"input_fields": scores, "output_fields": scores[:, :0]})
        y = self.formatter.process_output_channel_last(self.model(x))
        return self.formatter.process_output_expand_time(y)

    def loss(self, frames):
        scores = self.scores.normalize_flattened(frames, "variable")
        return (self.predict(scores[:, :-1]) - scores[:, -1:]).square().mean()

    @torch.no_grad()
    def advance(self, context):
        scores = self.predict(self.scores.normalize_flattened(context, "variable"))
        frame = self.scores.denormalize_flattened(scores.float(), "variable")
        return torch.cat([context[:, 1:], frame], dim=1)


def as_fields(frames):
    """To [t, b, 4 channels, axis 2, axis 1, axis 0]."""
    if frames.dim() == 5:
        frames = torch.nn.functional.pad(frames, (0, 1)).unsqueeze(4)
    return frames.permute(1, 0, 5, 4, 3, 2).contiguous()


def write_case(folder, name, model, context):
    import yaml
    from safetensors.torch import save_file

    for key, value in model.named_parameters():
        if key.endswith("gamma") or "norm" in key or "block.0" in key:
            value.data += 0.5 * torch.randn_like(value)  # new ones would hide mistakes
        elif "fcs" in key and key.endswith("weight"):
            value.data *= 3  # so that the output depends on more than the biases
    emulator = Emulator(model)
    rank = model.n_spatial_dims
    frames = 0.4 * torch.randn(2, context + 1, *model.spatial_resolution, 1 + rank)
    loss = emulator.loss(frames)
    loss.backward()
    first = emulator.advance(frames[:, :-1])
    predictions = torch.cat([first[:, -1:], emulator.advance(first)[:, -1:]], dim=1)
    results = {
        key.removeprefix("model."): value.grad.contiguous()
        for key, value in model.named_parameters()
        if value.grad is not None
    }
    results |= {
        "frames": as_fields(frames),
        "predictions": as_fields(predictions),
        "loss": loss.detach().reshape(1),
    }
    save_file(model.state_dict(), folder / f"{name}.safetensors")
    save_file(results, folder / f"{name}-results.safetensors")
    (folder / f"stats-{rank}d.yaml").write_text(yaml.safe_dump(emulator.stats))


def write_rollout(testdata, model):
    """A checkpoint as the trainer saves it, and c after two steps from a flow file."""
    from types import SimpleNamespace

    import netCDF4
    from the_well.benchmark.trainer.training import Trainer

    optimizer = torch.optim.AdamW(model.parameters())
    trainer = SimpleNamespace(model=model, optimizer=optimizer, best_val_loss=None)
    Trainer.save_model(trainer, 1, 0.5, testdata / "baselines/fno_2d.pt")
    with netCDF4.Dataset(testdata / "flows/2d/clean.nc") as flow:
        height = float(flow["z"][0] + flow["z"][-1])
        speed = (flow.atwood * flow.gravity * height) ** 0.5
        fields = [flow["c"][:2], flow["u"][:2] / speed, flow["w"][:2] / speed]
    context = torch.stack([torch.tensor(f.data).float().mT for f in fields], dim=-1)[None]
    emulator = Emulator(model)
    c = emulator.advance(emulator.advance(context))[0, -1, ..., 0].T
    lines = [f"{value:.6f}\n" for value in c.flatten()]
    (testdata / "baselines/fno_2d-rollout.txt").write_text("".join(lines))


def golden(args):
    torch.manual_seed(1)
    cases: dict[str, tuple] = {
        "fno_2d": ("fno", (9, 12), 2, 5, {"modes": (4, 6, 1)}),
        "fno_3d": ("fno", (3, 8, 4), 1, 3, {"modes": (6, 3, 8)}),
        "tfno_2d": ("tfno", (10, 7), 3, 6, {"modes": (6, 5, 1)}),
        "tfno_3d": ("tfno", (6, 5, 7), 2, 4, {"modes": (4, 3, 4)}),
        "unet_2d": ("convnext-unet", (20, 8), 2, 3, {"stages": 2, "blocks_per_stage": 2}),
        "unet_3d": ("convnext-unet", (4, 8, 4), 1, 3, {"stages": 2}),
    }
    for name, (kind, grid, context, hidden, sizes) in cases.items():
        model = build(kind, grid, context, hidden, **sizes)
        write_case(args.testdata / "baselines", name, model, context)
        if name == "fno_2d":
            write_rollout(args.testdata, model)


def time_steps(args):
    """Prints the least milliseconds that a step took, after one to warm up."""
    grid = tuple(map(int, args.grid.split("x")))
    model = build(args.model, grid, args.context, args.hidden, blocks_per_stage=2)
    if args.channels_last:
        layout = torch.channels_last if len(grid) == 2 else torch.channels_last_3d
        for weight in model.parameters():
            if weight.dim() == 2 + len(grid):
                weight.data = weight.data.to(memory_format=layout)
    emulator = Emulator(model)
    frames = torch.randn(1, args.context + 1, *grid, 1 + len(grid))
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=1e-4, fused=True)
    times = []
    for _ in range(1 + args.steps):
        start = args.clock()
        with torch.autocast("cpu", enabled=args.precision == "bf16"):
            work = emulator.loss(frames) if args.what == "train" else emulator.advance(frames[:, 1:])
        if args.what == "train":
            work.backward()
            optimizer.step()
            optimizer.zero_grad()
        times.append(args.clock() - start)
    print(1000 * min(times[1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    job = jobs.add_parser("golden")
    job.set_defaults(run=golden)
    job.add_argument("testdata", type=Path)
    job = jobs.add_parser("time")
    job.set_defaults(run=time_steps, clock=time.perf_counter)
    job.add_argument("--what", choices=["train", "rollout"], required=True)
    job.add_argument("--model", choices=["fno", "tfno", "convnext-unet"], required=True)
    job.add_argument("--grid", required=True)
    job.add_argument("--hidden", type=int, required=True)
    job.add_argument("--context", type=int, default=4)
    job.add_argument("--steps", type=int, default=3)
    job.add_argument("--precision", choices=["fp32", "bf16"], default="fp32")
    job.add_argument("--channels-last", action="store_true")
    job.add_argument(
        "--cpu-time", dest="clock", action="store_const", const=time.process_time, default=time.perf_counter
    )
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
