#include "intercept.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace shim {
namespace {

namespace real {
PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  return Wrap(name, real::GetDeviceProcAddr(device, name));
}

PFN_vkVoidFunction WrapOfInstance(std::string_view name, PFN_vkVoidFunction function) {
  SHIM_WRAP(GetDeviceProcAddr)
  return Wrap(name, function);
}

}  // namespace

PFN_vkVoidFunction DeviceFunction(VkDevice device, const char* name) {
  return real::GetDeviceProcAddr(device, name);
}

std::string Setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void Stop(const std::string& why) {
  std::fprintf(stderr, "driver shim: %s\n", why.c_str());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace shim

#pragma GCC visibility push(default)

/// The one function that the library links from the loader.
extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  static const auto kNext = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"));
  return shim::WrapOfInstance(name, kNext(instance, name));
}

// Takes the place of glslang::TShader::setStrings, to which the library passes one string.
#define SET_STRINGS "_ZN7glslang7TShader10setStringsEPKPKci"
void SetStrings(void* shader, const char* const* strings, int count) __asm__(SET_STRINGS);
void SetStrings(void* shader, const char* const* strings, int count) {
  static const auto kNext = [] {
    void* found = dlsym(RTLD_NEXT, SET_STRINGS);
    // A library that was opened with dlopen, as from Python, keeps its dependencies to itself.
    if (found == nullptr) {
      found = dlsym(dlopen("libRadeonML.so.0", RTLD_NOW | RTLD_NOLOAD), SET_STRINGS);
    }
    return reinterpret_cast<decltype(&SetStrings)>(found);
  }();
  if (kNext == nullptr || count != 1) shim::Stop("the library no longer calls glslang as expected");
  // glslang keeps the pointers.
  thread_local std::string text;
  thread_local const char* characters = nullptr;
  text = strings[0];
  shim::OnKernelText(text);
  characters = text.c_str();
  kNext(shader, &characters, 1);
}

#pragma GCC visibility pop
