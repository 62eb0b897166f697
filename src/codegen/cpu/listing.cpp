#include "codegen/cpu/listing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <string_view>

namespace radeonml::codegen::cpu {
namespace {

using namespace executable::cpu;

template <typename Enum, typename... Names>
std::string_view NameOf(Enum value, Names... names) {
  return std::array{std::string_view(names)...}.at(static_cast<size_t>(value));
}

std::string Header(const Loops& nest) {
  return fmt::format("loops over arguments {}, {}", nest.extents, nest.inner_extents);
}

std::string Header(const Gemm& nest) {
  std::string text = fmt::format(
      "gemm of {}, with a window of {}, over arguments {}", nest.is_of_bytes ? "bytes" : "floats",
      nest.window, std::array{nest.batch, nest.m, nest.n, nest.runs, nest.run_length});
  if (nest.left_in_place)
    text += fmt::format("\nleft in place at argument {}", *nest.left_in_place);
  if (const std::optional<Weights>& weights = nest.weights) {
    text += fmt::format(
        "\nweights as {} at arguments {}, in blocks of {}",
        NameOf(weights->format, "words", "float16", "bfloat16", "4-bit codes", "8-bit codes"),
        std::array{weights->data, weights->blocks}, weights->block_length);
  }
  return text + fmt::format("\nprograms {}", std::array{nest.left, nest.right, nest.epilogue});
}

std::string Header(const Convolution& nest) {
  std::string text = fmt::format(
      "{} window from {} channels to {}, padded with {:#x}, pooled by {}, over arguments {}",
      NameOf(nest.method, "direct", "byte", "winograd", "depthwise", "sum", "max"), nest.channels,
      nest.n, nest.padding, nest.pooled,
      std::array{nest.batch, nest.images, nest.weights, nest.transformed});
  for (const auto& [extent, first, end, taps, stride, dilation] : {nest.down, nest.across}) {
    text += fmt::format("\n{} taps, stride {}, dilation {}, over arguments {}", taps, stride,
                        dilation, std::array{extent, first, end});
  }
  for (const auto& [first, count, program] : nest.bands) {
    text += fmt::format("\n{} channels from {} by program {}", count, first, program);
  }
  return text;
}

std::string Header(const Attention& nest) {
  return fmt::format("attention {}, over arguments {}", nest.weight ? "with weights" : "by softmax",
                     std::array{nest.batch, nest.queries, nest.keys, nest.channels, nest.n});
}

std::string Header(const Native& /*nest*/) { return "native"; }

void Append(std::string& text, const Program& program, const Instruction& instruction) {
  const auto out = std::back_inserter(text);
  const auto& [code, varies, function, result, operands, address, guard, number] = instruction;
  if (result != kNone) fmt::format_to(out, "v{}:{} = ", result, program.values[result].bytes);
  fmt::format_to(out, "{}{}",
                 NameOf(code, "literal", "argument", "compute", "load", "store", "loop", "end",
                        "positions", "survey", "skip", "choose", "greatest", "report"),
                 NameOf(varies, "", " rows", " columns", " block"));
  if (function.to != DType::kUndefined) {
    fmt::format_to(
        out, " {}{} {}>{}",
        NameOf(function.form, "", "copy", "select", "widen", "narrow", "mul_add", "add_clamp",
               "add_add_clamp", "sigmoid", "quantize", "dequantize", "reduce_", "dot_"),
        function.op == Op::kLiteral ? "" : Name(function.op), function.from, function.to);
  }
  for (const ValueId operand : operands) {
    if (operand != kNone) fmt::format_to(out, " v{}", operand);
  }
  if (address.array >= 0) fmt::format_to(out, " array {}", address.array);
  if (address.tensor >= 0) {
    fmt::format_to(out, " tensor {} {}", address.tensor,
                   std::array{address.count, address.base, address.row, address.column});
  }
  if (guard != kNone) fmt::format_to(out, " if v{}", guard);
  if (number != 0 || code <= Code::kArgument || code == Code::kLoop) {
    fmt::format_to(out, " {}", number);
  }
  text += '\n';
}

}  // namespace

std::string Listing(const Kernel& kernel) {
  std::string text = std::visit([](const auto& nest) { return Header(nest); }, kernel.nest) + '\n';
  for (size_t i = 0; const Program& program : kernel.programs) {
    text += fmt::format("\nprogram {}, in blocks of {}\n", i++, program.block_elements);
    for (size_t depth = 1; const Instruction& instruction : program.instructions) {
      if (instruction.code == Code::kEnd) --depth;
      text.append(2 * depth, ' ');
      Append(text, program, instruction);
      if (instruction.code == Code::kLoop) ++depth;
    }
  }
  return text;
}

}  // namespace radeonml::codegen::cpu
