// The body of Vulkan Memory Allocator, which is slow to compile, and nothing else.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
