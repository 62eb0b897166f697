// RadeonML_miopen.h for the classes of RadeonML.hpp.
#ifndef RADEONML_MIOPEN_HPP_
#define RADEONML_MIOPEN_HPP_

#include "RadeonML.hpp"
#include "RadeonML_miopen.h"

namespace rml {

inline void SetMIOpenAutoTuningOn(const Context& context, bool on) {
  details::Check(rmlSetMIOpenAutoTuningOn(context(), on ? RML_TRUE : RML_FALSE));
}

}  // namespace rml

#endif  // RADEONML_MIOPEN_HPP_
