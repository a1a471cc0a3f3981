import jax
import pytest


@pytest.fixture(scope="module")
def hasty_compiler():
    """For deep networks that take a few small steps, so that compiling them is most of the work."""
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", False)
