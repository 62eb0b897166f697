// The floating-point environment of one thread.
#pragma once

#include <cfenv>
#if defined(__MINGW32__) && defined(__SSE__)
#include <xmmintrin.h>
#endif

namespace radeonml::system {

/// Remembers the environment that the calling thread has at construction.
class ThreadArithmetic {
 public:
  ThreadArithmetic() noexcept { std::fegetenv(&environment_); }

  void Apply() const noexcept {
    std::fesetenv(&environment_);
    SetVectorModes(vector_modes_);
  }
  static void ApplyDefault() noexcept {
    constexpr unsigned kNearestWithoutTraps = 0x1F80;
    std::fesetenv(FE_DFL_ENV);
    SetVectorModes(kNearestWithoutTraps);
  }

 private:
  // MinGW's functions leave out the control register of SSE, which all of our arithmetic obeys.
#if defined(__MINGW32__) && defined(__SSE__)
  static unsigned VectorModes() noexcept { return _mm_getcsr(); }
  static void SetVectorModes(unsigned modes) noexcept { _mm_setcsr(modes); }
#else
  static unsigned VectorModes() noexcept { return 0; }
  static void SetVectorModes(unsigned /*modes*/) noexcept {}
#endif

  unsigned vector_modes_ = VectorModes();
  std::fenv_t environment_{};
};

}  // namespace radeonml::system
