#include "base/cancellation.h"

#include <utility>

#include "base/error.h"

namespace radeonml {
namespace {

const Canceller::Scope*& InnermostScope() {
  thread_local const Canceller::Scope* scope = nullptr;
  return scope;
}

}  // namespace

Canceller::Scope::Scope(const Canceller& canceller) noexcept
    : canceller_(canceller),
      before_(canceller.cancellations_),
      outer_(std::exchange(InnermostScope(), this)) {}

Canceller::Scope::~Scope() { InnermostScope() = outer_; }

void ThrowIfCancelled() {
  const Canceller::Scope* scope = InnermostScope();
  if (scope != nullptr && scope->IsCancelled()) Fail(Status::kCancelled, "it was cancelled");
}

}  // namespace radeonml
