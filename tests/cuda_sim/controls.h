// What the stand-in libcuda.so.1 exports beside the driver API. An entry point is named without its
// version, as in "cuMemAlloc".
#pragma once

#pragma GCC visibility push(default)
extern "C" {

/// Makes the `nth` call of `entry_point` from now on do nothing and return `code`. 1 is the next
/// call, and 0 cancels.
void cudaSimFail(const char* entry_point, int nth, int code);

/// How often `entry_point` has been called.
int cudaSimCalls(const char* entry_point);

/// How many objects of a kind are alive: "context", "stream", "event", "memory", "pinned",
/// "module", "graph" or "graph_exec". "" counts all.
int cudaSimLive(const char* kind);

/// Why this thread's last failed call failed. The text lasts until its next failure.
const char* cudaSimLastError();
}
#pragma GCC visibility pop
