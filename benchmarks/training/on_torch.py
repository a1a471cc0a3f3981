"""The same LeNet-5, loss and optimiser in PyTorch: `on_torch.py SCRATCH IMAGES eager|compiled`."""

import json
import os
import statistics
import sys
import timeit
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

BATCH, RATE, TEMPERATURE, J = 128, 1e-3, 8, 100
LAYOUTS = {"channels first": torch.contiguous_format, "channels last": torch.channels_last}


class LeNet5(nn.Module):
    def __init__(self, arrays: dict[str, np.ndarray], layout: torch.memory_format) -> None:
        super().__init__()
        trained = {k.replace(".", "_"): torch.tensor(v) for k, v in arrays.items() if "." in k}
        trained["C5_weights"] = trained["C5_weights"].flatten(1)
        self.p = nn.ParameterDict(trained).to(memory_format=layout)
        self.links = torch.tensor(arrays["links"]).float()[:, :, None, None]
        self.codes, self.layout = torch.tensor(arrays["codes"]), layout

    def distances(self, frames: Tensor) -> Tensor:
        p = self.p
        x = functional.pad(frames[:, None], (2, 2, 2, 2)) * (1.275 / 255) - 0.1
        x = x.contiguous(memory_format=self.layout)
        x = self.subsample("S2", squash(functional.conv2d(x, p["C1_weights"], p["C1_bias"])))
        x = functional.conv2d(x, p["C3_weights"] * self.links, p["C3_bias"])
        x = self.subsample("S4", squash(x)).flatten(1)
        x = squash(functional.linear(x, p["C5_weights"], p["C5_bias"]))
        x = squash(functional.linear(x, p["F6_weights"], p["F6_bias"]))
        return (x[:, None] - self.codes).square().sum(dim=2)

    def subsample(self, name: str, maps: Tensor) -> Tensor:
        sums = functional.avg_pool2d(maps, 2, divisor_override=1)
        weights, bias = (self.p[f"{name}_{part}"][:, None, None] for part in ("weights", "bias"))
        return squash(torch.addcmul(bias, sums, weights))

    def forward(self, frames: Tensor, labels: Tensor) -> Tensor:
        penalties = functional.pad(self.distances(frames), (0, 1), value=J)
        return functional.cross_entropy(penalties / -TEMPERATURE, labels)


def squash(a: Tensor) -> Tensor:
    return 1.7159 * torch.tanh(a * (2 / 3))


def main(scratch: Path, images: int, mode: str) -> None:
    arrays, data = dict(np.load(scratch / "lenet5.npz")), np.load(scratch / "train.npz")
    frames, labels = torch.tensor(data["frames"]), torch.tensor(data["labels"]).long()
    torch.set_flush_denormal(True)

    def rate(layout: torch.memory_format) -> float:
        net = LeNet5(arrays, layout)
        torch.testing.assert_close(
            net.distances(frames[:8]), torch.tensor(arrays["distances"]), rtol=1e-3, atol=1e-2
        )
        loss = torch.compile(net) if mode == "compiled" else net
        optimiser = torch.optim.AdamW(net.parameters(), RATE, fused=True)

        def show(count: int) -> None:
            for chosen in torch.randperm(len(labels))[:count].view(-1, BATCH):
                optimiser.zero_grad()
                loss(frames[chosen], labels[chosen]).backward()
                optimiser.step()

        show(4 * BATCH)
        count = images // 2  # there are several settings to get through
        return count / statistics.median(timeit.repeat(lambda: show(count), number=1, repeat=3))

    cores, rates = len(os.sched_getaffinity(0)), {}
    # Each compilation takes most of a minute, so only the likeliest setting is compiled.
    for threads in {cores} if mode == "compiled" else {1, cores}:
        torch.set_num_threads(threads)
        for name in ["channels last"] if mode == "compiled" else LAYOUTS:
            rates[f"{mode}, {name}, threads: {threads}"] = rate(LAYOUTS[name])
    print(rates, file=sys.stderr)
    print(json.dumps({"rates": rates, "version": f"PyTorch {torch.__version__}"}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
