#include "api/graphs/bench.h"

#include <cmath>
#include <fstream>
#include <sstream>

namespace radeonml::testing {
namespace {

rml_tensor_info InfoOf(const Array& array, rml_layout layout, rml_dtype dtype) {
  rml_tensor_info info{dtype, layout};
  std::ranges::copy(array.dims, info.shape);
  return info;
}

template <typename T>
std::vector<T> As(const std::vector<double>& values) {
  return {values.begin(), values.end()};
}

template <typename T>
std::vector<double> Widened(const rml::Tensor& tensor) {
  const std::vector<T> values = tensor.Read<T>();
  return {values.begin(), values.end()};
}

}  // namespace

double Array::operator[](const Index& at) const {
  int position = 0;
  for (size_t axis = 0; axis < dims.size(); ++axis) position = position * dims[axis] + at[axis];
  return values.at(position);
}

bool Array::Has(const Index& at) const {
  return std::ranges::equal(at, dims, [](int i, int size) { return i >= 0 && i < size; });
}

Array Array::Permuted(const Index& perm) const {
  Index shape;
  for (const int axis : perm) shape.push_back(dims[axis]);
  return Tabulate(shape, [&](const Index& at) {
    Index from(at.size());
    for (size_t k = 0; const int axis : perm) from[axis] = at[k++];
    return (*this)[from];
  });
}

Array Array::Mapped(const std::function<double(double)>& function) const {
  return Tabulate(dims, [&](const Index& at) { return function((*this)[at]); });
}

void ForEach(const Index& dims, const std::function<void(const Index&)>& visit) {
  Index at(dims.size());
  for (int axis = 0; axis >= 0;) {
    visit(at);
    for (axis = static_cast<int>(dims.size()) - 1; axis >= 0 && ++at[axis] == dims[axis]; --axis) {
      at[axis] = 0;
    }
  }
}

Array Tabulate(const Index& dims, const std::function<double(const Index&)>& element) {
  Array array{dims};
  ForEach(dims, [&](const Index& at) { array.values.push_back(element(at)); });
  return array;
}

Array Bench::Random(const Index& dims) {
  return Tabulate(dims,
                  [&](const Index&) { return static_cast<double>(random_() % 1537) / 256 - 3; });
}

rml_op Bench::Add(rml_op_desc desc) {
  const std::string name = (std::ostringstream() << desc.op_type << '_' << names_.size()).str();
  desc.op_name = name.c_str();
  types_.insert(desc.op_type);
  return names_.emplace_back(graph_.CreateOperation(desc), name).first;
}

rml_op Bench::Input(const Array& array, rml_layout layout) {
  const rml_tensor_info info = InfoOf(array, layout, RML_DTYPE_FLOAT32);
  rml_tensor_info declared{info.dtype, layout};
  const int channels = layout == RML_LAYOUT_NHWC ? 3 : 1;
  if (array.dims.size() == 4) declared.shape[channels] = info.shape[channels];
  rml_op op = Add({.op_type = RML_OP_PLACEHOLDER, .placeholder = {declared}});
  inputs_.push_back({names_.back().second, info, array});
  return op;
}

rml_op Bench::Constant(const Array& array, rml_layout layout, rml_dtype dtype) {
  const auto add = [&](const auto& elements) {
    return Add(
        {.op_type = RML_OP_CONST, .constant = {InfoOf(array, layout, dtype), elements.data()}});
  };
  if (dtype == RML_DTYPE_FLOAT32) return add(As<float>(array.values));
  return dtype == RML_DTYPE_INT32 ? add(As<int32_t>(array.values)) : add(As<uint8_t>(array.values));
}

rml_op Bench::Ints(const std::vector<double>& numbers) {
  return Constant({{static_cast<int>(numbers.size())}, numbers}, RML_LAYOUT_C, RML_DTYPE_INT32);
}

void Bench::Expect(rml_op op, const Array& answer, rml_layout layout, rml_dtype dtype) {
  const auto named = std::ranges::find_if(names_, [&](auto& entry) { return entry.first == op; });
  outputs_.push_back({named->second, InfoOf(answer, layout, dtype), answer});
}

std::set<int> Bench::Run() const {
  const rml::Context context = rml::CreateDefaultContext();
  const rml::Model model = context.CreateModel(graph_);
  for (const Port& input : inputs_) {
    const rml::Tensor tensor = context.CreateTensor(input.info, RML_ACCESS_MODE_WRITE_ONLY);
    tensor.Write(As<float>(input.array.values));
    model.SetInput(input.name, tensor);
  }
  std::vector<std::string> names(outputs_.size());
  std::ranges::transform(outputs_, names.begin(), &Port::name);
  model.SetOutputNames(names);
  std::vector<rml::Tensor> results;
  for (const Port& output : outputs_) {
    CAPTURE(output.name);
    const rml_tensor_info info = model.GetOutputInfo(output.name);
    REQUIRE(info == output.info);
    results.push_back(context.CreateTensor(info, RML_ACCESS_MODE_READ_ONLY));
    model.SetOutput(output.name, results.back());
  }
  model.Infer();
  for (size_t k = 0; const Port& output : outputs_) {
    const rml::Tensor& result = results[k++];
    const std::vector<double> values =
        output.info.dtype == RML_DTYPE_FLOAT32 ? Widened<float>(result)
        : output.info.dtype == RML_DTYPE_INT32 ? Widened<int32_t>(result)
                                               : Widened<uint8_t>(result);
    const auto is_close = [](double got, double right) {
      return std::abs(got - right) <= 2e-5 * (1 + std::abs(right));
    };
    const auto [got, right] = std::ranges::mismatch(values, output.array.values, is_close);
    if (got != values.end()) FAIL_CHECK(output.name, " has ", *got, " for ", *right);
  }
  return types_;
}

TEST_CASE("each of the 81 operations gives the answer of plain loops, in both layouts") {
  std::set<int> all;
  std::ifstream table(RML_SOURCE_DIR "/tests/api/abi/enums.tsv");
  for (std::string type, name, value; table >> type >> name >> value;) {
    if (type == "rml_op_type" && value != "0") all.insert(std::stoi(value));
  }
  REQUIRE(all.size() == 81);
  for (const rml_layout layout : {RML_LAYOUT_NCHW, RML_LAYOUT_NHWC}) {
    CAPTURE(layout);
    Bench bench(layout);
    AddArithmetic(bench);
    AddLayers(bench);
    AddShapes(bench);
    CHECK(bench.Run() == all);
  }
}

}  // namespace radeonml::testing
