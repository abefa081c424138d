"""Time one training step (forward, backward, Adam) in JAX, for benchmarks/speed.

Usage: python step_time.py [PRECISION/FORM ...] <problem.json     (the arguments are forms to leave out)
Prints one JSON object a line: precision, form, median seconds per step, and the losses of the first steps.
The form "scan" runs 20 steps inside one compiled loop, so that Python's dispatch costs nothing.
XLA has no switch for its thread pool, so pin the process to one core.
"""

from __future__ import annotations

import json
import math
import statistics
import sys
import time
from typing import Any

import jax
import jax.numpy as jnp
import optax

jax.config.update("jax_enable_x64", True)

SETS = {"biodeg": "gaussian", "vowel": "gaussian", "custom": "cauchy", "iris": "adatsk", "leukemia": "adptsk"}
FORMS = {"JAX jit": 1, "JAX scan": 20}  # the steps in one call
Params = dict[str, jax.Array]
State = tuple[Params, optax.OptState]


def log_firing(sets: str, x: jax.Array, p: Params) -> jax.Array:
    """Return ln(firing strength), shape (N, R)."""
    if sets == "gaussian":  # the squared distance expanded into a matrix product
        a = (-0.5 / x.shape[1]) / p["spread"] ** 2
        ac = a * p["centre"]
        return jnp.concatenate([x * x, x], 1) @ jnp.concatenate([a, -2 * ac], 1).T + (ac * p["centre"]).sum(1)
    offset, log_d = x[:, None, :] - p["centre"], math.log(x.shape[1])
    if sets == "cauchy":
        return -jnp.log1p((offset / p["spread"]) ** 2).mean(-1)
    if sets == "adptsk":  # K = 1, so ln(mu) is bell - 1
        bell = jnp.exp(offset**2 * (-0.5 / p["spread"] ** 2))
        low, high = jax.lax.stop_gradient((bell.min(-1), bell.max(-1)))
        q = -(690 - log_d + 730) / (high - low)
        return low - 1 + (jnp.log(jnp.exp((bell - low[..., None]) * q[..., None]).sum(-1)) - log_d) / q
    log_mu = -(offset**2)
    q = jax.lax.stop_gradient(jnp.clip(jnp.ceil(690 / jnp.minimum(log_mu.min(-1), -1e-30)), -1000, -1))
    return (jax.nn.logsumexp(q[..., None] * log_mu, -1) - log_d) / q


def loss(sets: str, p: Params, x: jax.Array, one_hot: jax.Array) -> jax.Array:
    """Return half squared error for AdaTSK and ADPTSK, else cross-entropy."""
    rules, classes, features = p["slope"].shape
    local = (x @ p["slope"].reshape(-1, features).T).reshape(-1, rules, classes) + p["bias"]
    out = (jax.nn.softmax(log_firing(sets, x, p))[..., None] * local).sum(1)
    if sets in ("adatsk", "adptsk"):
        return 0.5 * ((out - one_hot) ** 2).sum(1).mean()
    return optax.softmax_cross_entropy(out, one_hot).mean()


def measure(problem: dict[str, Any], dtype: str, steps: int) -> dict[str, Any]:
    """Return the first losses, and then the median time of a step over at least half a second."""

    def array(a: dict[str, Any]) -> jax.Array:
        return jnp.array(a["data"], dtype).reshape(a["shape"])

    p = {name: array(a) for name, a in problem["params"].items()}
    one_hot = jax.nn.one_hot(jnp.array(problem["labels"]), p["bias"].shape[1], dtype=dtype)
    batches = jnp.stack([array(problem["x"])] * steps), jnp.stack([one_hot] * steps)
    adam = optax.adam(problem["rate"])

    def step(state: State, batch: tuple[jax.Array, jax.Array]) -> tuple[State, jax.Array]:
        value, gradient = jax.value_and_grad(loss, 1)(SETS[problem["workload"]], state[0], *batch)
        updates, moments = adam.update(gradient, state[1])
        return (optax.apply_updates(state[0], updates), moments), value

    run = jax.jit(lambda state, batches: jax.lax.scan(step, state, batches), donate_argnums=0)
    state, wanted = (p, adam.init(p)), len(problem["losses"])
    losses: list[float] = []
    while len(losses) < wanted:
        state, values = run(state, batches)
        losses += values.tolist()
    times: list[float] = []
    while len(times) * steps < 9 or sum(times) < 0.5:
        start = time.perf_counter()
        state, values = run(state, batches)
        values.block_until_ready()
        times.append(time.perf_counter() - start)
    return {"losses": losses[:wanted], "seconds": statistics.median(times) / steps}


def main() -> None:
    """Time the problem in both precisions and every form."""
    problem = json.load(sys.stdin)
    for precision in ("float64", "float32"):
        for form, steps in FORMS.items():
            if f"{precision}/{form}" not in sys.argv[1:]:
                row = {"precision": precision, "form": form, **measure(problem, precision, steps)}
                print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
