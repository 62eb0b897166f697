#include "fuzz/mutator.h"

#include <array>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" [[gnu::weak]] size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace radeonml::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

bool HoldsElements(const FieldDescriptor* field) {
  return field->name() == "raw_data" || field->name() == "tensor_content";
}

class Mutator {
 public:
  Mutator(Message& root, const std::vector<std::string>& operators, unsigned seed)
      : operators_(operators), random_(seed) {
    Collect(root);
  }

  void Mutate() {
    if (fields_.empty()) return;
    const auto [message, field] = Pick(fields_);
    const auto& reflection = *message->GetReflection();
    if (!field->is_repeated()) {
      return Below(12) == 0 ? reflection.ClearField(message, field) : Set(*message, field, -1);
    }
    const int size = reflection.FieldSize(*message, field);
    switch (Below(6)) {
      case 0: return reflection.RemoveLast(message, field);
      case 1: return reflection.SwapElements(message, field, Below(size), Below(size));
      case 2: return Set(*message, field, size);
      default: return Set(*message, field, Below(size));
    }
  }

 private:
  void Collect(Message& message) {
    const auto& reflection = *message.GetReflection();
    std::vector<const FieldDescriptor*> fields;
    reflection.ListFields(message, &fields);
    for (const FieldDescriptor* field : fields) {
      fields_.emplace_back(&message, field);
      const int count = field->is_repeated() ? reflection.FieldSize(message, field) : 1;
      for (int i = 0; i < count; ++i) {
        if (field->message_type() != nullptr) {
          Collect(field->is_repeated() ? *reflection.MutableRepeatedMessage(&message, field, i)
                                       : *reflection.MutableMessage(&message, field));
        } else if (field->cpp_type() == FieldDescriptor::CPPTYPE_STRING && !HoldsElements(field)) {
          words_.push_back(field->is_repeated() ? reflection.GetRepeatedString(message, field, i)
                                                : reflection.GetString(message, field));
        }
      }
    }
  }

  /// `index` is -1 for a single value, and the size of a list to append to it.
  void Set(Message& message, const FieldDescriptor* field, int index) {
    const auto& r = *message.GetReflection();
    const auto put = [&](auto set, auto replace, auto add, const auto& value) {
      if (index < 0) return (r.*set)(&message, field, value);
      if (index < r.FieldSize(message, field)) return (r.*replace)(&message, field, index, value);
      (r.*add)(&message, field, value);
    };
    using R = google::protobuf::Reflection;
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_INT32:
        return put(&R::SetInt32, &R::SetRepeatedInt32, &R::AddInt32, Below(28));
      case FieldDescriptor::CPPTYPE_INT64:
        return put(&R::SetInt64, &R::SetRepeatedInt64, &R::AddInt64, Whole());
      case FieldDescriptor::CPPTYPE_FLOAT:
        return put(&R::SetFloat, &R::SetRepeatedFloat, &R::AddFloat, Real());
      case FieldDescriptor::CPPTYPE_BOOL:
        return put(&R::SetBool, &R::SetRepeatedBool, &R::AddBool, Below(2) == 0);
      case FieldDescriptor::CPPTYPE_ENUM:
        return put(&R::SetEnumValue, &R::SetRepeatedEnumValue, &R::AddEnumValue, Below(24));
      case FieldDescriptor::CPPTYPE_STRING:
        if (index >= 0) {
          return r.SetRepeatedString(&message, field, Below(r.FieldSize(message, field)),
                                     Pick(words_));
        }
        return r.SetString(&message, field, Text(r.GetString(message, field), field));
      case FieldDescriptor::CPPTYPE_MESSAGE:
        if (index < 0) return;
        return r.AddMessage(&message, field)
            ->CopyFrom(r.GetRepeatedMessage(message, field, index / 2));
      default: return;
    }
  }

  std::string Text(std::string old, const FieldDescriptor* field) {
    if (field->name() == "op_type" || field->name() == "op") return Pick(operators_);
    const size_t width = field->name() == "raw_data" ? 8 : 4;  // Of the integers in a shape.
    if (!HoldsElements(field) || old.size() < width) return Pick(words_);
    const int64_t number = Whole();
    return old.replace(Below(static_cast<int>(old.size() / width)) * width, width,
                       reinterpret_cast<const char*>(&number), width);
  }

  int64_t Whole() {
    if (Below(4) != 0) return Below(32) - 4;
    const auto power = static_cast<int64_t>((uint64_t{1} << Below(64)) - Below(2));
    return Below(3) == 0 ? ~power : power;
  }
  float Real() {
    using Limits = std::numeric_limits<float>;
    static constexpr std::array kSpecial = {Limits::quiet_NaN(), Limits::infinity(),
                                            -Limits::infinity(), Limits::denorm_min()};
    return Below(4) == 0 ? Pick(kSpecial) : static_cast<float>(Whole()) / 4;
  }
  int Below(int count) { return static_cast<int>(random_() % count); }
  template <typename List>
  const List::value_type& Pick(const List& list) {
    return list[random_() % list.size()];
  }

  const std::vector<std::string>& operators_;
  std::mt19937 random_;
  std::vector<std::pair<Message*, const FieldDescriptor*>> fields_;
  std::vector<std::string> words_ = {""};
};

}  // namespace

size_t Mutate(Message& message, const std::vector<std::string>& operators, std::span<uint8_t> room,
              size_t size, unsigned seed) {
  if (seed % 8 != 0 && message.ParseFromArray(room.data(), static_cast<int>(size))) {
    Mutator(message, operators, seed).Mutate();
    if (message.ByteSizeLong() <= room.size() &&
        message.SerializeToArray(room.data(), static_cast<int>(room.size()))) {
      return message.ByteSizeLong();
    }
  }
  return LLVMFuzzerMutate(room.data(), size, room.size());
}

}  // namespace radeonml::fuzz
