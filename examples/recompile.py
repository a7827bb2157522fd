"""JAX compiles again for each new number of points. The cure pads them to one number.

phaselens record -- python recompile.py [--cured]
"""

import sys

import jax
import jax.numpy as jnp
import numpy as np

MOST_POINTS = 32


@jax.jit
def match(features: jax.Array, queries: jax.Array) -> jax.Array:
    """For each query, the soft-argmax of its cost volume."""
    weights = jax.nn.softmax(queries @ features.T, axis=1)
    return weights @ jnp.arange(features.shape[0], dtype=jnp.float32)


random = np.random.default_rng(0)
features = random.normal(size=(4096, 32)).astype(np.float32)
for count in range(12, MOST_POINTS + 1):
    queries = features[:count]
    if "--cured" in sys.argv:
        queries = np.pad(queries, ((0, MOST_POINTS - count), (0, 0)))
    places = np.asarray(match(features, queries))[:count]
print(f"The last point is near {places[-1]:.0f}")
