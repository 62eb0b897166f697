#include "base/host_tensor.h"

#include <functional>
#include <mutex>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace radeonml {
namespace {

template <typename T>
HostTensor Converted(DType from, DType to, Dims dims, std::span<const T> values) {
  Expect(std::cmp_equal(values.size(), ElementCount(dims)), "one value for each element");
  std::vector<std::byte> bytes(ByteSize(to, dims));
  for (int64_t i = 0; const T value : values) {
    StoreScalar(to, bytes.data(), i++, Convert({std::bit_cast<uint64_t>(value)}, from, to));
  }
  return {to, std::move(dims), std::move(bytes)};
}

template <typename T>
std::vector<T> Elements(const HostTensor& tensor, DType as) {
  std::vector<T> values(tensor.count());
  for (int64_t i = 0; T& value : values) {
    value = std::bit_cast<T>(Convert(tensor.At(i++), tensor.dtype(), as).bits);
  }
  return values;
}

}  // namespace

struct HostTensor::Storage {
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
  std::vector<std::byte> owned;
  std::vector<std::string> strings;
  std::once_flag hashed;
  uint64_t hash = 0;
};

HostTensor::HostTensor(DType dtype, Dims dims, std::vector<std::byte> bytes)
    : HostTensor(dtype, std::move(dims), bytes, nullptr) {
  storage_->owned = std::move(bytes);  // Moving a vector leaves its elements where they are.
}

HostTensor::HostTensor(DType dtype, Dims dims, std::span<const std::byte> bytes,
                       std::shared_ptr<const void> owner)
    : dtype_(dtype), dims_(std::move(dims)), storage_(std::make_shared<Storage>()) {
  Expect(bytes.size() == ByteSize(dtype_, dims_), "as many bytes as the shape needs");
  storage_->bytes = bytes;
  storage_->owner = std::move(owner);
}

HostTensor::HostTensor(Dims dims, std::vector<std::string> strings)
    : dtype_(DType::kString), dims_(std::move(dims)), storage_(std::make_shared<Storage>()) {
  Expect(std::cmp_equal(strings.size(), count()), "one string for each element");
  storage_->strings = std::move(strings);
}

HostTensor HostTensor::FromInts(DType dtype, Dims dims, std::span<const int64_t> values) {
  return Converted(DType::kInt64, dtype, std::move(dims), values);
}

HostTensor HostTensor::FromFloats(DType dtype, Dims dims, std::span<const double> values) {
  return Converted(DType::kFloat64, dtype, std::move(dims), values);
}

std::span<const std::byte> HostTensor::bytes() const { return storage_->bytes; }
std::span<const std::string> HostTensor::strings() const { return storage_->strings; }
std::vector<int64_t> HostTensor::ToInts() const { return Elements<int64_t>(*this, DType::kInt64); }
std::vector<double> HostTensor::ToFloats() const {
  return Elements<double>(*this, DType::kFloat64);
}

HostTensor HostTensor::Reshaped(Dims dims) const {
  Expect(ElementCount(dims) == count(), "a reshape to keep the number of elements");
  HostTensor result = *this;
  result.dims_ = std::move(dims);
  return result;
}

uint64_t HostTensor::ContentHash() const {
  std::call_once(storage_->hashed, [this] {
    const std::string_view text(reinterpret_cast<const char*>(bytes().data()), bytes().size());
    storage_->hash = std::hash<std::string_view>{}(text);
  });
  return storage_->hash;
}

}  // namespace radeonml
