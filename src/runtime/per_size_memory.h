#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "executable/instance.h"
#include "runtime/command_list.h"

namespace radeonml::runtime {

/// The tensors of one program that depend on sizes alone, and what is known of their contents.
class PerSizeMemory {
 public:
  explicit PerSizeMemory(const executable::Executable& executable);

  /// Null until it is needed. The first word is the fault word of the dispatches that fill it.
  const std::shared_ptr<device::Buffer>& buffer() const { return buffer_; }
  void Replace(std::shared_ptr<device::Buffer> buffer);

  /// Readies the tensors for the next dispatches of the list. `encode` adds those that compute
  /// them, and is called only if they are not there already.
  void Provide(const executable::Instance& instance, CommandList& list,
               const std::function<void()>& encode);
  /// Has each run fail as the one that computed them would.
  void ReportTo(uint64_t fault_word, CommandList& list) const;

 private:
  std::vector<executable::Formula> formulas_;  ///< All that their dispatches depend on.
  bool may_fault_ = false;

  std::shared_ptr<device::Buffer> buffer_;
  std::vector<Scalar> computed_for_;  ///< The values of the formulas. Empty if it holds nothing.
  /// Whether that is sure beyond the last list, which may otherwise have failed or been dropped.
  bool is_sent_ = false;
  std::optional<uint64_t> last_list_;
  /// Whether a list has needed them at two sizes, as a loop's does. Then none is worth keeping.
  bool changes_within_lists_ = false;
  /// Held by the application's commands, which write the tensors at times that nobody here knows.
  std::shared_ptr<const void> loan_ = std::make_shared<char>();
};

}  // namespace radeonml::runtime
