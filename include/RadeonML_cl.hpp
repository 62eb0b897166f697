// RadeonML_cl.h for the classes of RadeonML.hpp.
#ifndef RADEONML_CL_HPP_
#define RADEONML_CL_HPP_

#include "RadeonML.hpp"
#include "RadeonML_cl.h"

namespace rml {

inline Context CreateContextFromClQueue(void* queue) {
  return Context(details::Call<rml_context>(rmlCreateContextFromClQueue, queue));
}

inline Tensor CreateTensorFromClBuffer(const Context& context, const rml_tensor_info& info,
                                       void* buffer, rml_access_mode mode) {
  return Tensor(
      details::Call<rml_tensor>(rmlCreateTensorFromClBuffer, context(), buffer, &info, mode));
}

inline void* GetClBufferFromTensor(const Tensor& tensor) {
  return details::Call<void*>(rmlGetClBufferFromTensor, tensor());
}

}  // namespace rml

#endif  // RADEONML_CL_HPP_
