#pragma once

#include <unistd.h>

#include "driver/driver.h"

namespace cuda_sim {

/// It takes over a file descriptor, as the driver does.
struct Imported : Object {
  ~Imported() override { close(file); }

  int file = -1;
};

struct ExternalMemory : Imported {
  static constexpr std::string_view kKind = "external_memory";
  size_t size = 0;
};

struct ExternalSemaphore : Imported {
  static constexpr std::string_view kKind = "external_semaphore";
  bool is_timeline = false;
};

}  // namespace cuda_sim
