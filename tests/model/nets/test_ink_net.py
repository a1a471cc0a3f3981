import jax
import numpy as np
import pytest

from model.nets.ink_net import same_convolution


@pytest.mark.parametrize(("side", "stride"), [(3, 1), (4, 2), (3, 2)])
def test_columns_in_pairs_give_the_plain_convolution(side, stride):
    rng = np.random.default_rng(0)
    x, kernels = rng.random((2, 8, 12, 3), np.float32), rng.random((side, side, 3, 5), np.float32)
    layout = "NHWC", "HWIO", "NHWC"
    plain = jax.lax.conv_general_dilated(x, kernels, (stride, stride), "SAME", None, None, layout)
    paired = jax.jit(same_convolution, static_argnums=2)(x, kernels, stride)
    np.testing.assert_allclose(paired, plain, rtol=1e-5)
