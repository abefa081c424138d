"""Write the value and the first and second derivatives of each op of package graph, by PyTorch in float64.

Usage: python golden_ops.py   (writes internal/testkit/testdata/ops.json)

A case calls a method of graph.Expr on its first argument, with the others. For the result y, flattened, the loss is
sum(sin(y[i] + i)), which is not linear even if the op is. "first" is its gradient by each operand that is not an
index, and "second" is its Hessian times the vector cos(1), cos(2), ..., which runs through those operands in order.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

TESTDATA = Path(__file__).resolve().parents[2] / "internal" / "testkit" / "testdata"

torch.set_default_dtype(torch.float64)

Op = Callable[..., Any]
Case = tuple[str, Op, list[Any]]


def draw(*shape: int) -> Tensor:
    """Return distinct values in (-2, 2), none of them whole, with three decimals."""
    odd = 2 * torch.randperm(2000)[: math.prod(shape)] + 1
    return (odd.double().reshape(shape) - 2000) / 1000


def positive(*shape: int) -> Tensor:
    """Return values in (0.25, 2.25)."""
    return (draw(*shape).abs() + 0.25).round(decimals=3)


def regular(*shape: int) -> Tensor:
    """Return well-conditioned matrices that need pivoting."""
    return (draw(*shape) + 6 * torch.eye(shape[-1]).flip(0)).round(decimals=3)


def take(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    """Return numpy.take."""
    return x[(slice(None),) * (axis % x.dim()) + (indices,)]


def scatter_add(x: Tensor, axis: int, indices: Tensor, updates: Tensor) -> Tensor:
    """Return numpy.add.at, on a copy."""
    axis %= x.dim()
    full = updates.expand(take(x, axis, indices).shape).flatten(axis, axis + indices.dim() - 1)
    return x.index_add(axis, indices.flatten() % x.shape[axis], full)


def along(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    """Return indices that are not negative, in the shape of x but for an axis."""
    shape = list(x.shape)
    shape[axis] = indices.shape[axis]
    return indices.expand(shape) % x.shape[axis]


def scatter_add_along(x: Tensor, axis: int, indices: Tensor, updates: Tensor) -> Tensor:
    """Return torch.scatter_add, with broadcasting."""
    full = along(x, axis, indices)
    return x.scatter_add(axis, full, updates.expand(full.shape))


def pad(x: Tensor, axis: int, before: int, after: int, value: float) -> Tensor:
    """Return x padded along one axis."""
    return functional.pad(x.movedim(axis, -1), (before, after), value=value).movedim(-1, axis)


def elementwise() -> Iterator[Case]:
    """Yield the functions of one element, and those of several with each kind of broadcasting."""
    anywhere: dict[str, Op] = {
        "Neg": torch.neg, "Square": torch.square, "Abs": torch.abs, "ReLU": torch.relu, "Exp": torch.exp,
        "Expm1": torch.expm1, "Sin": torch.sin, "Cos": torch.cos, "Erf": torch.erf, "Tanh": torch.tanh,
        "Sigmoid": torch.sigmoid, "Softplus": functional.softplus, "Ceil": torch.ceil, "Floor": torch.floor,
        "StopGradient": torch.detach, "SumAll": torch.sum, "MeanAll": torch.mean,
    }
    above_zero: dict[str, Op] = {
        "Log": torch.log, "Log1p": torch.log1p, "Sqrt": torch.sqrt, "Reciprocal": torch.reciprocal,
    }
    for name, op in anywhere.items():
        yield name, op, [draw(2, 3)]
    for name, op in above_zero.items():
        yield name, op, [positive(2, 3)]
    yield "Log1mExp", lambda x: torch.log(-torch.expm1(x)), [-positive(2, 3)]
    yield "Scale", torch.mul, [draw(2, 3), -2.5]
    yield "Shift", torch.add, [draw(2, 3), 2.5]
    yield "Clamp", torch.clamp, [draw(2, 4), -0.5, 1.0]

    binary: dict[str, Op] = {
        "Add": torch.add, "Sub": torch.sub, "Mul": torch.mul, "Minimum": torch.minimum, "Maximum": torch.maximum,
        "Greater": torch.gt, "Less": torch.lt,
    }
    for left, right in [((2, 2), (2, 2)), ((2, 1, 2), (3, 1)), ((), (3,))]:
        for name, op in binary.items():
            yield name, op, [draw(*left), draw(*right)]
        yield "Div", torch.div, [draw(*left), positive(*right)]
        yield "Pow", torch.pow, [positive(*left), draw(*right)]
    # One exponent at a time: with a tensor of them, PyTorch's second derivative at 0 is NaN.
    yield "Pow", lambda x, powers: torch.cat([x**n for n in powers.tolist()], 1), [
        torch.tensor([[-1.5], [0.0], [0.5]]), torch.tensor([0, 1, 2, 3]),
    ]
    yield "Equal", torch.eq, [torch.tensor([[1.0], [2.0]]), torch.tensor([2.0, 1.0, 0.5])]
    mask = torch.tensor([[1, 0, -2], [0, 0, 1]])
    yield "Select", lambda c, yes, no: torch.where(c != 0, yes, no), [mask, draw(3), draw(2, 2, 1)]
    yield "Where", lambda x, keep, other: torch.where(keep != 0, x, other), [draw(2, 1), mask, 0.5]


def reductions() -> Iterator[Case]:
    """Yield the ops that work along an axis, on each of three."""
    folds: dict[str, Op] = {
        "Sum": torch.sum, "Mean": torch.mean, "Min": torch.amin, "Max": torch.amax, "Prod": torch.prod,
        "LogSumExp": torch.logsumexp,
    }
    others: dict[str, Op] = {
        "Softmax": torch.softmax, "LogSoftmax": torch.log_softmax, "CumSum": torch.cumsum, "ArgMin": torch.argmin,
        "ArgMax": torch.argmax, "ArgSort": torch.argsort, "Sort": lambda x, axis: x.sort(axis).values,
    }
    for axis in (0, 1, -1):
        for name, op in (folds | others).items():
            yield name, op, [draw(2, 3, 2), axis]
        for name, op in folds.items():
            yield name + "KeepDims", lambda x, axis, op=op: op(x, axis, keepdim=True), [draw(2, 2, 2), axis]
        yield "TopK", lambda x, axis, k: tuple(x.topk(k, axis)), [draw(2, 3, 3), axis, 2]
    zeros = draw(4, 7)
    for row in range(4):  # none, one, two and three
        zeros[row, 7 - row :] = 0
    for axis in (0, 1):
        yield "Prod", torch.prod, [zeros, axis]
    ties = torch.tensor([1.0, -1.0, 1.0, 0.5, -1.0])
    yield "Sort", lambda x, axis: x.sort(dim=axis, stable=True).values, [ties, 0]
    yield "Min", lambda x, axis: x.min(axis).values, [ties, 0]
    yield "Max", lambda x, axis: x.max(axis).values, [ties, 0]


def arrangements() -> Iterator[Case]:
    """Yield the ops that move elements. Every list of indices has some twice."""
    yield "Reshape", torch.reshape, [draw(2, 3, 2), [3, -1]]
    yield "Transpose", lambda x: x.mT, [draw(2, 3, 2)]
    yield "Permute", torch.permute, [draw(2, 3, 2), [-1, 0, 1]]
    yield "BroadcastTo", torch.broadcast_to, [draw(2, 1), [2, 2, 3]]
    yield "Squeeze", torch.squeeze, [draw(2, 1, 3), 1]
    for axis in (0, 1, -1):
        yield "Unsqueeze", torch.unsqueeze, [draw(2, 3), axis]
        yield "Slice", lambda x, axis, i, j: x.movedim(axis, 0)[i:j].movedim(0, axis), [draw(3, 3, 3), axis, 1, -1]
        yield "Pad", pad, [draw(2, 1, 2), axis, 1, 2, 0.5]
        yield "Stack", lambda x, axis, ys: torch.stack([x, *ys], axis), [draw(2, 2), axis, [draw(2, 2), draw(2, 2)]]
        x = draw(2, 2, 2)
        yield "Concat", lambda x, axis, ys: torch.cat([x, *ys], axis), [x, axis, [draw(2, 2, 2).narrow(axis, 0, 1)]]
        yield "Gather", lambda x, axis, at: x.index_select(axis, torch.tensor(at)), [x, axis, [1, 0, 1]]
        indices = torch.tensor([[1, 0], [-1, 1]])
        yield "Take", take, [x, axis, indices]
        yield "ScatterAdd", scatter_add, [x, axis, indices, draw(2, 2, 2, 2)]
        for each in (torch.randint(-2, 2, (3, 2, 2)), torch.tensor([1, 0, -1]).reshape(3, 1, 1)):
            each = each.movedim(0, axis)
            yield "TakeAlongAxis", lambda x, axis, at: x.gather(axis, along(x, axis, at)), [x, axis, each]
            yield "ScatterAddAlongAxis", scatter_add_along, [x, axis, each, draw(*each.shape)]
    yield "ScatterAdd", scatter_add, [draw(3, 2), 0, torch.tensor([2, 2, 0]), draw(2)]


def contractions() -> Iterator[Case]:
    """Yield products and solves, with vectors and batches, and convolutions and pools."""
    for left, right in [
        ((2, 3), (3, 2)), ((3,), (3,)), ((2, 3), (3,)), ((3,), (2, 3, 2)), ((2, 2, 3), (3, 2)), ((2, 3), (2, 3, 2)),
        ((2, 2, 3), (2, 3, 1)), ((2, 1, 2, 2), (3, 2, 2)),
    ]:
        yield "MatMul", torch.matmul, [draw(*left), draw(*right)]
    for left, right in [
        ((3, 3), (3, 2)), ((3, 3), (3,)), ((2, 3, 3), (3,)), ((2, 2, 2), (2, 2, 3)), ((2, 2), (3, 2, 1)),
        ((2, 1, 2, 2), (3, 2, 1)),
    ]:
        yield "Solve", torch.linalg.solve, [regular(*left), draw(*right)]
    for stride, padding in [(1, 0), (2, 1), (3, 2)]:
        yield "Conv1D", lambda x, w, s, p: torch.conv1d(x, w, None, s, p), [
            draw(2, 2, 6), draw(2, 2, 3), stride, padding,
        ]
        yield "Conv2D", lambda x, w, s, p: torch.conv2d(x, w, None, s, p), [
            draw(2, 2, 3, 4), draw(2, 2, 2, 3), stride, padding,
        ]
    for size, stride in [(2, 2), (3, 1), (2, 3)]:
        yield "MaxPool1D", functional.max_pool1d, [draw(1, 2, 7), size, stride]
        yield "AvgPool1D", functional.avg_pool1d, [draw(1, 2, 7), size, stride]
        yield "MaxPool2D", functional.max_pool2d, [draw(1, 5, 6), size, stride]
        yield "AvgPool2D", functional.avg_pool2d, [draw(1, 5, 6), size, stride]


def functionals() -> Iterator[Case]:
    """Yield the methods that take a function: the derivatives of tanh(x @ y) by x, and Gorgonia's own tanh."""
    yield "Grad", lambda x, y: torch.autograd.grad((x @ y).tanh().sum(), x, create_graph=True)[0], [
        draw(2, 3), draw(3, 2),
    ]
    yield "Jacobian", lambda x, y: torch.func.jacrev(lambda x: (x @ y).tanh())(x), [draw(2, 3), draw(3, 2)]
    yield "Through", torch.tanh, [draw(2, 3)]


def gradient(scalar: Tensor, operands: list[Tensor]) -> list[Tensor]:
    """Return a gradient that can be differentiated again; zeros where nothing depends on an operand."""
    if not scalar.requires_grad:
        return [torch.zeros_like(x) for x in operands]
    return list(torch.autograd.grad(scalar, operands, create_graph=True, materialize_grads=True))


def rounded(x: Tensor) -> list[float]:
    """Return the elements to 13 digits, to keep the file short."""
    return [float(f"{v:.13g}") for v in x.flatten().tolist()]


def encode(argument: object) -> object:
    """Return an argument for JSON. A tensor of integers is a constant."""
    if isinstance(argument, Tensor):
        return {"operand" if argument.is_floating_point() else "constant": argument.tolist()}
    return [encode(part) for part in argument] if isinstance(argument, list) else argument


def reference(name: str, op: Op, arguments: list[Any]) -> dict[str, object]:
    """Return one case, with its results and the derivatives of the first."""
    flat = [part for argument in arguments for part in (argument if isinstance(argument, list) else [argument])]
    operands = [x.requires_grad_() for x in flat if isinstance(x, Tensor) and x.is_floating_point()]
    results = op(*arguments)
    results = [y.double() for y in (results if isinstance(results, tuple) else [results])]
    y = results[0].flatten()
    first = torch.cat([g.flatten() for g in gradient((y + torch.arange(len(y))).sin().sum(), operands)])
    second = gradient(first @ (torch.arange(len(first)) + 1.0).cos(), operands)
    return {
        "op": name, "arguments": encode(arguments), "shape": list(results[0].shape),
        "results": [rounded(y) for y in results],
        "first": rounded(first), "second": rounded(torch.cat([h.flatten() for h in second])),
    }


def main() -> None:
    """Write the file, one case a line."""
    torch.manual_seed(0)
    cases = [case for group in (elementwise, reductions, arrangements, contractions, functionals) for case in group()]
    body = ",\n".join(json.dumps(reference(*case), allow_nan=False, separators=(",", ":")) for case in cases)
    (TESTDATA / "ops.json").write_text(f"[\n{body}\n]\n")


if __name__ == "__main__":
    main()
