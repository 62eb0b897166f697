// What a program that was compiled for the host shares with the driver that runs it. Like shim.h,
// it includes no library header, since parsing one takes longer than compiling a small kernel.
#pragma once

namespace cuda_sim {

using Address = __UINTPTR_TYPE__;

struct Dim3 {
  unsigned x, y, z;
};

struct Range {
  Address begin, end;
  bool Holds(Address address, Address size) const {
    return address >= begin && address < end && end - address >= size;
  }
};

/// A variable with static storage, as GCC's address instrumentation describes it.
struct Variable {
  Address address, size;
  Address unused[6];
};

/// One lane's part in an instruction that a warp executes together.
struct WarpInstruction {
  enum Kind : unsigned char { kSync, kShuffle, kLoadMatrices, kLoadTransposed, kMultiply };
  enum Operands : unsigned char { kFloat16, kBFloat16, kTensorFloat32, kInt8 };
  Kind kind;
  unsigned members;  ///< The lanes that take part.
  unsigned count;    ///< How many matrices are loaded, or the depth of a product.
  unsigned source;   ///< The lane that a shuffle reads, or the shared address of a row.
  unsigned a[4], b[2];
  float c[4];
  unsigned loaded[4];  ///< The result of a load, or of a shuffle of `b`.
  Operands operands;   ///< Of a product.
};

/// The driver's part. None of these returns from a fault.
struct Services {
  /// The object that holds an access.
  Range (*find)(Address address, Address size, bool is_store);
  void (*misaligned)(Address address);
  void (*barrier)(int line);
  void (*join_warp)(WarpInstruction& instruction);
  void (*copy_async)(unsigned target, Address source, unsigned size, unsigned source_size);
  void (*commit_copies)();
  void (*await_copies)(unsigned pending_groups);
};

/// The range that each load or store last fell in, by a hash of its place in the code.
struct RecentRanges {
  static constexpr unsigned kSites = 1024;
  Range loads[kSites], stores[kSites];
};

/// Runs one thread of a kernel. `parameters` are as for cuLaunchKernel.
using Entry = void (*)(void* const* parameters);

inline constexpr Address kMostDynamicBytes = Address{227} << 10U;

struct Link {
  // Set by the driver.
  Dim3 thread, block, block_size, grid_size;
  Services services;
  RecentRanges recent;
  // Set by the program.
  Range constants;  ///< Shared addresses count from its beginning.
  const Variable* variables;
  Address variable_count;
  Address dynamic_shared;  ///< It has room for `kMostDynamicBytes`.
};

/// Each program has its own. It is defined wherever it is used, so reading it needs no check.
inline Link program_link;

}  // namespace cuda_sim
