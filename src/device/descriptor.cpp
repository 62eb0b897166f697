#include "device/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace radeonml::device {

Descriptor Descriptor::CopyOf(int callers) {
  const int copy = fcntl(callers, F_DUPFD_CLOEXEC, 0);
  if (copy >= 0) return Descriptor(copy);
  Fail(Status::kBadParameter, "file descriptor {} cannot be copied: {}", callers,
       std::generic_category().message(errno));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

}  // namespace radeonml::device
