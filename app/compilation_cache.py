"""Networks that JAX has compiled are kept in the home folder, so that a second start is quick."""

import os
import warnings
from collections.abc import Callable
from contextlib import suppress

import jax

from app.settings import Settings


def keep_compiled_networks(settings: Settings) -> None:
    """Call it before anything is compiled. JAX's own variable for the folder comes first."""
    # JAX compiles afresh whatever it cannot read or write, so there is nothing to act on.
    warnings.filterwarnings("ignore", "Error (reading|writing) persistent compilation cache")
    if "JAX_COMPILATION_CACHE_DIR" in os.environ:
        return
    folder = settings.home / "compiled"
    with suppress(OSError):
        for each in (settings.home, folder):  # it holds machine code, which only we may write
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
    configure: Callable[[str, object], None] = jax.config.update
    configure("jax_compilation_cache_dir", str(folder))
    configure("jax_persistent_cache_min_compile_time_secs", 0)
    # Each start lowers the networks to look them up, and would note a stack for every operation.
    configure("jax_traceback_in_locations_limit", 0)
