"""ElasticRegNet (Chen and Srivastava)."""

from typing import Annotated

from pydantic import Field
from torch import Tensor, nn

from ernbench.nn.layers import PooledHead, WideConv
from ernbench.nn.network import Network, cumulative_softmax

FILTERS = (16, 35)


class ErnModule(nn.Module):
    """Convolutions of 16, 35 and T filters, each with ReLU then batch norm; a mean over time."""

    def __init__(self, channels: int, length: int, width: int) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for inputs, outputs in zip((channels, *FILTERS), FILTERS, strict=False):
            self.features.extend(
                nn.Sequential(WideConv(inputs, outputs, width), nn.ReLU(), nn.BatchNorm1d(outputs))
            )
        self.head = PooledHead(FILTERS[-1], length)

    def forward(self, curves: Tensor) -> Tensor:
        return self.warps_from(self.features(curves))

    def warps_from(self, features: Tensor) -> Tensor:
        """The paper's equation 2, less the first logit, which would make γ(0) positive."""
        return cumulative_softmax(self.head(features)[:, 1:])


class ElasticRegNet(Network):
    """The paper's network, trained on the elastic variance.

    Options:
        kernel: the width of the first two convolutions, as a fraction of the curves' length.
            The network sees position only through its padding, so wide kernels help.
    """

    kernel: Annotated[float, Field(gt=0, le=2)] = 1.0

    def build(self, channels: int, length: int) -> ErnModule:
        odd_width = int(self.kernel * length) // 2 * 2 + 1
        width = min(odd_width, 2 * length - 1)
        return ErnModule(channels, length, width)
