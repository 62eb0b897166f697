// RadeonML_cl.h.
#include "RadeonML_cl.h"
#include "api/handles.h"
#include "device/opencl/shared_buffer.h"
#include "session/device_choice.h"

using namespace radeonml;
using namespace radeonml::api;
using device::opencl::SharedBuffer;

rml_status rmlCreateContextFromClQueue(void* queue, rml_context* context) {
  return Produce(__func__, context, "context", [&] {
    const auto ours = std::make_shared<device::opencl::Queue>(NotNull(queue, "queue"));
    const std::string selector = session::SelectorOfCard(ours->DeviceUuid());
    return new _rml_context(session::OpenChosenDevice(selector), {.queue = ours});
  });
}

rml_status rmlCreateTensorFromClBuffer(rml_context context, void* buffer,
                                       const rml_tensor_info* info, rml_access_mode mode,
                                       rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    if (!NotNull(context, "context")->context->queue()) {
      Refuse("the context was not made by rmlCreateContextFromClQueue");
    }
    NotNull(buffer, "buffer");
    const session::Tensor made = MakeTensor(*context, info, mode);
    dynamic_cast<SharedBuffer&>(*made.value().tensor().buffer).Adopt(buffer);
    return new _rml_tensor{made};
  });
}

rml_status rmlGetClBufferFromTensor(rml_tensor tensor, void** buffer) {
  return Produce(__func__, buffer, "buffer", [&] {
    const runtime::DeviceValue& value = NotNull(tensor, "tensor")->tensor.value();
    auto* shared =
        value.is_tensor() ? dynamic_cast<SharedBuffer*>(value.tensor().buffer.get()) : nullptr;
    if (shared == nullptr) {
      Refuse("the tensor was not created on a context from rmlCreateContextFromClQueue");
    }
    return shared->Memory();
  });
}
