"""BERT's forward pass for x86 CPUs: no padding, weights laid out once for oneDNN, and fused steps."""

import platform
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode
from transformers.pytorch_utils import Conv1D

from isogloss.models.device import Hardware, has_native_bf16

# A kernel is compiled and cached for each number of rows, so fewer numbers save time and memory.
ROW_STEP = 32
# For each architecture: its list of layers, then a layer's query, key, value, projection, norm, up, down and norm.
_PARTS = {
    "bert": "encoder.layer attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
    "distilbert": "transformer.layer attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
}


def has_packed_kernels(hardware: Hardware) -> bool:
    x86 = platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()
    native = hardware.dtype == torch.float32 or has_native_bf16(hardware.device)
    return hardware.device.type == "cpu" and x86 and native


def can_pack(config: Any, hardware: Hardware) -> bool:
    activation = getattr(config, "hidden_act", None) or getattr(config, "activation", None)
    plain_bert = config.model_type in _PARTS and activation == "gelu" and not getattr(config, "is_decoder", False)
    return plain_bert and has_packed_kernels(hardware)


def _linear(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class PackedLinear(nn.Module):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), 512)
        self._bias = None if bias is None else bias.detach()

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return _linear(rows, self._weight, self._bias)

    def then_gelu(self, rows: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(rows, self._weight, self._bias, "gelu", [], "none")

    def then_add(self, rows: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise.binary(rows, residual, self._weight, self._bias, "add")


def pack_linear_layers(model: nn.Module, hardware: Hardware) -> None:
    """For other architectures: their own forward pass, with weights that oneDNN need not lay out at every call."""
    for name, module in list(model.named_modules()) if has_packed_kernels(hardware) else []:
        # GPT-2's Conv1D is a linear layer with its weight transposed.
        if isinstance(module, nn.Linear | Conv1D):
            weight = module.weight.T if isinstance(module, Conv1D) else module.weight
            model.set_submodule(name, PackedLinear(weight, module.bias))


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
        context.save_for_backward(rows, weight)
        return _linear(rows, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (rows, weight), flat = context.saved_tensors, gradients[0].flatten(0, -2)
        of_bias = flat.sum(0) if context.needs_input_grad[2] else None
        return _linear(flat, weight.T).view_as(rows), _linear(flat.T, rows.flatten(0, -2).T), of_bias


class OneDnnProducts(TorchFunctionMode):
    """While it is on, linear layers run on oneDNN, backwards too. In fp32 torch uses MKL, which is slow on AMD."""

    def __torch_function__(self, function: Any, _types: Any, arguments: Any = (), options: Any = None) -> Any:
        if function is F.linear and len(arguments) == 3 and arguments[0].dtype == torch.float32:
            return _Product.apply(*arguments)
        return function(*arguments, **(options or {}))


def quick_products(hardware: Hardware) -> AbstractContextManager[Any]:
    """For a model that keeps its weights in fp32: mixed precision, or else the quickest kernels."""
    is_plain = hardware.dtype == torch.float32 and has_packed_kernels(hardware)
    return OneDnnProducts() if is_plain else hardware.autocast()


class _Layer(NamedTuple):
    query_key_value: PackedLinear
    projection: PackedLinear
    attention_norm: nn.Module
    up: PackedLinear
    down: PackedLinear
    output_norm: nn.Module


class PackedEncoder:
    """Runs the sequences of a batch end to end, as one matrix. Only attention needs them apart."""

    def __init__(self, model: Any, dtype: torch.dtype) -> None:
        layers, *parts = _PARTS[model.config.model_type].split()
        self._heads = model.config.num_attention_heads
        self._dtype = dtype
        self._embeddings = model.embeddings
        self._layers = [self._layer(*map(layer.get_submodule, parts)) for layer in model.get_submodule(layers)]

    def _layer(self, *modules: Any) -> _Layer:
        query, key, value, projection, attention_norm, up, down, output_norm = modules
        scale = (query.out_features // self._heads) ** -0.5
        weight = torch.cat([query.weight * scale, key.weight, value.weight])
        bias = torch.cat([query.bias * scale, key.bias, value.bias])
        pairs = [(weight, bias), *((linear.weight, linear.bias) for linear in (projection, up, down))]
        first, projection, up, down = (PackedLinear(w.to(self._dtype), b.to(self._dtype)) for w, b in pairs)
        return _Layer(first, projection, attention_norm, up, down, output_norm)

    def __call__(self, sequences: Sequence[Sequence[int]], wanted: Sequence[int]) -> torch.Tensor:
        """The last states of the wanted tokens, which are numbered through all the sequences."""
        lengths = [len(sequence) for sequence in sequences]
        ids = torch.from_numpy(_padded(np.concatenate(sequences)))
        positions = torch.from_numpy(_padded(np.concatenate([np.arange(length) for length in lengths])))
        states = self._embeddings(input_ids=ids[None], position_ids=positions[None])[0].to(self._dtype)
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        for layer in self._layers:
            attended = self._attend(layer.query_key_value(states), runs)
            if layer is self._layers[-1]:
                # From here on no token looks at another.
                rows = torch.from_numpy(_padded(np.asarray(wanted)))
                states, attended = states[rows], attended[rows]
            states = layer.attention_norm(layer.projection.then_add(attended, states))
            states = layer.output_norm(layer.down.then_add(layer.up.then_gelu(states), states))
        return states[: len(wanted)]

    def _attend(self, projected: torch.Tensor, runs: list[tuple[int, int]]) -> torch.Tensor:
        attended = projected.new_zeros(len(projected), projected.shape[1] // 3)
        start = 0
        for count, length in runs:
            rows = slice(start, start + count * length)
            parts = projected[rows].view(count, length, 3, self._heads, -1).permute(2, 0, 3, 1, 4)
            if self._dtype == torch.float32:
                heads = F.scaled_dot_product_attention(parts[0], parts[1], parts[2], scale=1.0)
            else:
                # In bf16, on sequences this short, the fused kernel takes twice as long.
                query, key, value = parts.contiguous()
                heads = (query @ key.mT).softmax(-1, torch.float32).to(self._dtype) @ value
            attended[rows].view(count, length, self._heads, -1).copy_(heads.transpose(1, 2))
            start = rows.stop
        return attended


def _padded(values: np.ndarray) -> np.ndarray:
    return np.pad(values.astype(np.int64), (0, -len(values) % ROW_STEP))
