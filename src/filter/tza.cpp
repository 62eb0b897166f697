#include "filter/tza.h"

#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "compile/import_options.h"
#include "frontend/builder/idioms.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::filter {
namespace {

using frontend::Term;
using Weights = std::map<std::string, HostTensor>;

constexpr std::string_view kMagic = "\xD7\x41";
constexpr int kMajorVersion = 2;

class Cursor {
 public:
  Cursor(std::string_view file, uint64_t position) : file_(file), position_(position) {}

  std::string_view Take(uint64_t count) {
    if (position_ > file_.size() || count > file_.size() - position_) {
      Fail(Status::kBadModel, "it is cut off or damaged: it has {} bytes, but needs {} at {}",
           file_.size(), count, position_);
    }
    return file_.substr(std::exchange(position_, position_ + count), count);
  }

  template <typename Number>
  Number Read() {
    Number number = 0;
    std::memcpy(&number, std::span(Take(sizeof number)).data(), sizeof number);
    return number;
  }

 private:
  std::string_view file_;
  uint64_t position_;
};

HostTensor ReadTensor(Cursor& table, const std::shared_ptr<const std::string>& file,
                      std::string_view name) {
  Dims dims(table.Read<uint8_t>());
  for (int64_t& dim : dims) dim = table.Read<uint32_t>();
  const std::string_view layout = table.Take(dims.size());
  const std::string_view type = table.Take(1);
  if ((layout != "oihw" && layout != "x") || (type != "f" && type != "h")) {
    Fail(Status::kBadModel, "tensor {} has the layout {} and the type {}, not oihw or x and f or h",
         graph::Quote(name), graph::Quote(layout), graph::Quote(type));
  }
  const DType dtype = type == "f" ? DType::kFloat32 : DType::kFloat16;
  const std::string_view data = Cursor(*file, table.Read<uint64_t>()).Take(ByteSize(dtype, dims));
  return {dtype, std::move(dims), std::as_bytes(std::span(data)), file};
}

Weights ReadWeights(std::string bytes) {
  const auto file = std::make_shared<const std::string>(std::move(bytes));
  Cursor header(*file, kMagic.size());
  const int major = header.Read<uint8_t>();
  const int minor = header.Read<uint8_t>();
  if (major != kMajorVersion) {
    Fail(Status::kBadModel, "its format is version {}.{}, and only {}.x is known", major, minor,
         kMajorVersion);
  }
  Cursor table(*file, header.Read<uint64_t>());
  Weights weights;
  for (auto count = table.Read<uint32_t>(); count > 0; --count) {
    const std::string_view name = table.Take(table.Read<uint16_t>());
    if (!weights.emplace(name, ReadTensor(table, file, name)).second) {
      Fail(Status::kBadModel, "it has two tensors named {}", graph::Quote(name));
    }
  }
  return weights;
}

class UNetBuilder {
 public:
  UNetBuilder(const Weights& weights, DType dtype) : weights_(weights), dtype_(dtype) {}

  graph::CheckedModel Build() {
    const bool is_large = weights_.contains("enc_conv1a.weight");
    const HostTensor& first = Find(is_large ? "enc_conv1a.weight" : "enc_conv0.weight", 4);
    const std::vector<graph::Dim> shape = {{1}, {first.dims()[1]}, {}, {}};
    std::vector<Term> skips = {builder_.Input({graph::Type::Kind::kTensor, dtype_, shape})};
    if (dtype_ == DType::kFloat16) skips[0] = InWholeVectors(skips[0], first.dims()[1]);

    Term x = is_large ? skips[0] : Layer(skips[0], "enc_conv0");
    for (int level = 1; level <= kLevels; ++level) {
      const std::string name = fmt::format("enc_conv{}", level);
      x = Apply("MaxPool", is_large ? Pair(x, name) : Layer(x, name),
                {{"kernel_shape", Dims{2, 2}}, {"strides", Dims{2, 2}}});
      skips.push_back(x);
    }
    x = Pair(x, "enc_conv5");
    const Term twice =
        builder_.Constant(HostTensor::FromFloats(DType::kFloat32, {2}, std::array{2.0, 2.0}));
    for (int level = kLevels; level >= 1; --level) {
      const Term large = Resized(x, twice, {},
                                 {{"axes", Dims{2, 3}},
                                  {"coordinate_transformation_mode", "asymmetric"},
                                  {"nearest_mode", "floor"}});
      x = Pair(frontend::Joined({large, skips[level - 1]}, 1), fmt::format("dec_conv{}", level));
    }
    x = Layer(x, is_large ? "dec_conv1c" : "dec_conv0");
    return builder_.Model({&x, 1});
  }

 private:
  static constexpr int kLevels = 4;

  const HostTensor& Find(const std::string& name, size_t rank) const {
    const auto found = weights_.find(name);
    if (found == weights_.end()) Fail(Status::kBadModel, "it has no tensor {:?}", name);
    const HostTensor& tensor = found->second;
    const Dims& dims = tensor.dims();
    if (dims.size() != rank || tensor.count() == 0 ||
        (rank == 4 && (dims[2] != 3 || dims[3] != 3))) {
      Fail(Status::kBadModel, "tensor {:?} is {}, which is not that of a 3x3 convolution", name,
           Describe(tensor.dtype(), dims));
    }
    return tensor;
  }

  /// Two layers read the input. Matrix units copy it as it lies, if it is stored in whole vectors.
  Term InWholeVectors(Term input, int64_t channels) {
    constexpr int64_t kVector = 8;
    padding_ = RoundUp(channels, kVector) - channels;
    builder_.Begin(std::make_shared<graph::Location>(
        graph::Location{.name = "before the network", .op = "Filter"}));
    const Term padded = WithMoreChannels(input);
    return builder_.Internal("Stored", {padded}, padded);
  }

  Term WithMoreChannels(Term x) const {
    return padding_ == 0 ? x : frontend::Apply("Pad", {x, x.Ints({0, padding_}), {}, x.Ints({1})});
  }

  Term Layer(Term x, const std::string& name) {
    builder_.Begin(std::make_shared<graph::Location>(
        graph::Location{.index = layers_++, .name = name, .op = "Conv"}));
    Term weight = Cast(builder_.Constant(Find(name + ".weight", 4)), dtype_);
    if (layers_ == 1 || name == "dec_conv1a") weight = WithMoreChannels(weight);
    const Term bias = Cast(builder_.Constant(Find(name + ".bias", 1)), dtype_);
    try {
      return Apply("Relu", frontend::Apply("Conv", {x, weight, bias}, {{"pads", Dims(4, 1)}}));
    } catch (const graph::LoadError& error) {
      throw error.Within(name);
    }
  }

  Term Pair(Term x, const std::string& name) { return Layer(Layer(x, name + "a"), name + "b"); }

  const Weights& weights_;
  DType dtype_;
  frontend::Builder builder_{compile::ImportOptions()};
  int64_t layers_ = 0;
  int64_t padding_ = 0;  ///< Channels of zeros after those of the input.
};

}  // namespace

bool IsTza(std::string_view head) { return head.starts_with(kMagic); }

graph::CheckedModel LoadTza(std::string bytes, DType dtype) {
  const Weights weights = ReadWeights(std::move(bytes));
  return UNetBuilder(weights, dtype).Build();
}

}  // namespace radeonml::filter
