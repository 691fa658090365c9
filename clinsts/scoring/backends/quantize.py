"""Rewrite an ONNX graph to int8, with one activation scale for each token.

ONNX Runtime's own dynamic quantiser takes one scale for the whole batch. That makes a score
depend on its neighbours, and lets one outlying token cost all others their precision.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

LEVELS = 127
NARROW = 63  # weights whose products cannot overflow on any processor
CONSTANTS = {
    "int8.step": np.array(1 / LEVELS, np.float32),
    "int8.zero": np.array(128, np.uint8),
    "int8.least": np.array(1e-12, np.float32),
}


def quantize(model: onnx.ModelProto, weight_levels: int = LEVELS) -> onnx.ModelProto:
    rewriter = _Rewriter(model.graph, weight_levels)
    nodes = [new for node in model.graph.node for new in rewriter.rewrite(node)]
    used = {name for node in nodes for name in node.input}
    weights = [
        numpy_helper.from_array(array, name)
        for name, array in rewriter.weights.items()
        if name in used
    ]
    graph = helper.make_graph(nodes, "int8", model.graph.input, model.graph.output, weights)
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version)


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto, weight_levels: int) -> None:
        self.weight_levels = weight_levels
        self.weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
        self.weights |= CONSTANTS
        self.quantized_inputs: set[str] = set()

    def rewrite(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        is_matrix = [name in self.weights and self.weights[name].ndim == 2 for name in node.input]
        attributes = {field.name: helper.get_attribute_value(field) for field in node.attribute}
        if node.op_type == "Identity" and node.input[0] in self.weights:  # A shared weight.
            self.weights[node.output[0]] = self.weights[node.input[0]]
            return []
        if node.op_type == "MatMul" and is_matrix[1]:
            return self._product(node.input[0], self.weights[node.input[1]], node.output[0])
        if node.op_type == "Gemm" and attributes == {"alpha": 1, "beta": 1, "transB": 1}:
            return self._linear(node) if is_matrix[1] and len(node.input) == 3 else [node]
        if node.op_type == "Gather" and is_matrix[0] and "embedding" in node.input[0]:
            return self._half_precision_lookup(node)
        return [node]

    def _linear(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        """The head too: in floats, its last bits would vary with the number of rows."""
        (source, weight, bias), output = node.input, node.output[0]
        product = self._product(source, self.weights[weight].T, f"{output}.product")
        return [*product, helper.make_node("Add", [f"{output}.product", bias], [output])]

    def _product(self, source: str, weight: np.ndarray, output: str) -> list[onnx.NodeProto]:
        scales = np.maximum(np.abs(weight).max(axis=0), 1e-12) / self.weight_levels
        self.weights[f"{output}.weight"] = np.round(weight / scales).astype(np.int8)
        self.weights[f"{output}.scales"] = scales.astype(np.float32)
        inputs = [f"{source}.int8", f"{output}.weight", "int8.step", f"{output}.scales"]
        return [
            *self._quantize_tokens(source),
            helper.make_node(
                "MatMulIntegerToFloat",
                [*inputs, "int8.zero"],
                [f"{output}.unscaled"],
                domain="com.microsoft",
            ),
            helper.make_node("Mul", [f"{output}.unscaled", f"{source}.range"], [output]),
        ]

    def _quantize_tokens(self, source: str) -> list[onnx.NodeProto]:
        if source in self.quantized_inputs:
            return []
        self.quantized_inputs.add(source)
        size, peak, span, unit = (f"{source}.{end}" for end in ("abs", "peak", "range", "unit"))
        return [
            helper.make_node("Abs", [source], [size]),
            helper.make_node("ReduceMax", [size], [peak], axes=[-1]),
            helper.make_node("Max", [peak, "int8.least"], [span]),
            helper.make_node("Div", [source, span], [unit]),
            helper.make_node(
                "QuantizeLinear", [unit, "int8.step", "int8.zero"], [f"{source}.int8"]
            ),
        ]

    def _half_precision_lookup(self, node: onnx.NodeProto) -> list[onnx.NodeProto]:
        """The table of word vectors is most of the file, and of each worker's memory."""
        table, output = self.weights[node.input[0]], node.output[0]
        if table.dtype != np.float32:
            return [node]
        self.weights[f"{output}.table"] = table.astype(np.float16)
        return [
            helper.make_node("Gather", [f"{output}.table", node.input[1]], [f"{output}.half"]),
            helper.make_node("Cast", [f"{output}.half"], [output], to=onnx.TensorProto.FLOAT),
        ]
