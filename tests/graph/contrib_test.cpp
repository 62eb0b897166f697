#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "frontend/support.h"

namespace radeonml::graph {
namespace {

using namespace frontend;

Result LoadNode(const std::string& node) {
  return LoadSyntax(
      R"((float[N,S,12] x, float[12,36] w, float[12] v, float[N,2,P,3] past, int32[N] n,
      float[1,4,9,9] image, float[6,4,3,3] k, uint8[N,1,5] q, uint8[7,1] r, float s, uint8 z,
      uint8[5,7] m, uint8[42] codes) => (y) { y = com.microsoft.)" +
      node + " }");
}

TEST_CASE("the operators of ONNX Runtime have their types inferred") {
  for (const auto& [node, type] : std::vector<std::pair<std::string, std::string>>{
           {"BiasGelu(x, v)", "float32[N, S, 12]"},
           {"Attention<num_heads = 2, qkv_hidden_sizes = [8, 8, 20]>(x, w)", "float32[N, S, 20]"},
           {"FusedMatMul<transA = 1, transB = 1>(w, x)", "float32[?, 36, S]"},
           {"FusedConv<strides = [2, 1]>(image, k)", "float32[1, 6, 4, 7]"},
           {"MatMulNBits<K = 12, N = 7, block_size = 16>(x, r, v)", "float32[N, S, 7]"},
           {"QGemm(m, s, z, r, s, z)", "float32[5, 1]"},
           {"QGemm(m, s, z, r, s, z, , s, z)", "uint8[5, 1]"},
           {"QLinearAdd(q, s, z, r, s, z, s, z)", "uint8[N, 7, 5]"},
           {"QuantizeLinear(v, s)", "uint8[12]"}}) {
    CAPTURE(node);
    CHECK(TypeNamed(Loaded(LoadNode(node)), "y") == type);
  }
}

TEST_CASE("an invalid use of an operator of ONNX Runtime is reported like any other") {
  for (const auto& [node, code, words] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"Gelu(q)", "type-mismatch", "input X cannot be uint8"},
           {"QuickGelu<alhpa = 1.0>(x)", "unknown-attribute", "alpha"},
           {"Attention(x, w)", "missing-attribute", "num_heads"},
           {"Attention<num_heads = 0>(x, w)", "attribute-value", "must be from 1"},
           {"Attention<num_heads = 5>(x, w)", "shape-mismatch", "36 does not divide"},
           {"Attention<num_heads = 2>(x, x)", "shape-mismatch", "weights has rank 3, but needs 2"},
           {"MultiHeadAttention<num_heads = 2>(x, x, x, , , , past)", "arity", "past_value"},
           {"MatMulNBits<K = 16, N = 7, block_size = 16>(x, r, v)", "shape-mismatch", "must be 16"},
           {"MatMulBnb4<K = 12, N = 7, block_size = 16, quant_type = 2>(x, codes, v)",
            "attribute-value", "1 for NF4"},
           {"FusedConv(image, past)", "shape-mismatch", "has 4 channels"},
           {"FusedConv<activation = \"Clip\">(image, k)", "attribute-value", "2 parameters"},
           {"QLinearMul(q, s, z, m, s, z, s, z)", "shape-mismatch", "does not broadcast"},
           {"QLinearConcat<axis = 0>(s, z, q, z, s)", "type-mismatch", "3 must be float32"}}) {
    CAPTURE(node);
    CheckOneEntry(LoadNode(node), code, words);
  }
}

TEST_CASE("what is not implemented of ONNX Runtime's domain is refused by name") {
  for (const auto& [node, words] : std::vector<std::pair<std::string, std::string>>{
           {"BeamSearch(n)", "BeamSearch"},
           {"Attention<num_heads = 2, do_rotary = 1>(x, w)", "\"do_rotary\" is not implemented"},
           {"Attention<num_heads = 2>(x, w, , , , , n)", "input past_sequence_length"},
           {"FusedGemm<activation = \"Mish\">(w, w)", "\"Mish\" is not implemented"},
           {"Gelu(x) a, b, c, d = com.microsoft.GroupQueryAttention<num_heads = 2, "
            "kv_num_heads = 2>(x, x, x, , , n, n)",
            "output output_qk"}}) {
    CAPTURE(node);
    CheckOneEntry(LoadNode(node), "unimplemented-operator", words);
  }
}

}  // namespace
}  // namespace radeonml::graph
