#include "intercept.h"

#include <cstdio>
#include <cstdlib>

#include "loader_hook.h"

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

PFN_vkVoidFunction Intercepted(std::string_view name, PFN_vkVoidFunction real) {
  return shim::WrapOfInstance(name, real);
}

// The linker puts this in place of glslang::TShader::setStrings, to which the library passes one
// string.
void RealSetStrings(void* shader, const char* const* strings,
                    int count) __asm__("__real_" SET_STRINGS);
void SetStrings(void* shader, const char* const* strings, int count) __asm__("__wrap_" SET_STRINGS);
void SetStrings(void* shader, const char* const* strings, int count) {
  if (count != 1) shim::Stop("the library no longer calls glslang as expected");
  // glslang keeps the pointers.
  thread_local std::string text;
  thread_local const char* characters = nullptr;
  text = strings[0];
  shim::OnKernelText(text);
  characters = text.c_str();
  RealSetStrings(shader, &characters, 1);
}
