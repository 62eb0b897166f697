#include "RadeonML_external.h"
#include "api/handles.h"
#include "device/exchange.h"

using namespace radeonml;
using namespace radeonml::api;
using device::Descriptor;

struct _rml_semaphore {  // NOLINT(bugprone-reserved-identifier): named like AMD's handles.
  std::shared_ptr<session::Context> context;
  std::shared_ptr<device::Semaphore> semaphore;
};

namespace {

device::Exchange& ExchangeOf(rml_context context) {
  device::Device& device = NotNull(context, "context")->context->device();
  if (device.exchange() != nullptr && context->context->CanQueue()) {
    context->context->shares_order = true;
    return *device.exchange();
  }
  Fail(Status::kNotImplemented,
       "the host and contexts on an OpenCL queue share no memory or semaphores");
}

bool IsTimeline(const rml_semaphore_kind& kind) {
  const int number = NumberOf(kind);
  if (number != RML_SEMAPHORE_BINARY && number != RML_SEMAPHORE_TIMELINE) {
    Refuse("kind is {}, which is not a valid choice", number);
  }
  return number == RML_SEMAPHORE_TIMELINE;
}

void HandOver(rml_context context, const rml_handover* handover, bool is_taking) {
  device::Exchange& exchange = ExchangeOf(context);
  const rml_handover given = Read(handover, "handover");
  _rml_run run(context->context);
  device::Handover ours{.is_taking = is_taking, .value = given.value};
  for (rml_tensor tensor : Array(given.tensors, given.num_tensors, "handover->tensors")) {
    constexpr std::string_view kName = "one of handover->tensors";
    ours.buffers.push_back(BufferOf(NotNull(tensor, kName)->tensor, *context->context, kName));
    run.run->kept.push_back(ours.buffers.back());
  }
  if (given.semaphore != nullptr) {
    if (given.sync_file != nullptr) Refuse("handover has both a semaphore and a sync file");
    if (given.semaphore->context != context->context) {
      Refuse("handover->semaphore belongs to another context");
    }
    ours.semaphore = given.semaphore->semaphore;
    run.run->kept.push_back(ours.semaphore);
  }
  if (given.sync_file != nullptr) {
    if (!std::is_same_v<rml_os_handle, int>)
      Fail(Status::kNotImplemented, "only Linux has sync files");
    const bool is_open = is_taking && *given.sync_file != system::kNoHandle;
    ours.sync_file = is_open ? Descriptor::CopyOf(*given.sync_file) : Descriptor();
  }
  run.run->work = exchange.HandOver(ours);
  if (is_taking || ours.semaphore) return;
  if (given.sync_file != nullptr) {
    *given.sync_file = ours.sync_file->Release();
  } else {
    run.run->WaitFor(device::kForever);
    context->context->pending().ReportFaults();
  }
}

}  // namespace

rml_status rmlImportTensor(rml_context context, const rml_external_memory* memory,
                           const rml_value_info* info, rml_access_mode mode, rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    const rml_external_memory given = Read(memory, "memory");
    return PlaceTensor(context, info, mode, [&](size_t bytes) {
      device::ExternalMemory ours{Descriptor::CopyOf(given.fd), given.size, given.offset};
      if (NumberOf(given.has_vk_memory_type) != 0) ours.type = given.vk_memory_type;
      return ExchangeOf(context).Import(std::move(ours), bytes);
    });
  });
}

rml_status rmlCreateExportedTensor(rml_context context, const rml_value_info* info,
                                   rml_access_mode mode, rml_external_memory* memory,
                                   rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    device::ExternalMemory ours;
    std::unique_ptr<_rml_tensor> made(PlaceTensor(context, info, mode, [&](size_t bytes) {
      return ExchangeOf(context).Export(bytes, ours);
    }));
    Write(rml_external_memory{.fd = ours.file.get(),
                              .has_vk_memory_type = RML_TRUE,
                              .vk_memory_type = *ours.type,
                              .size = ours.size},
          memory, "memory");
    ours.file.Release();
    return made.release();
  });
}

rml_status rmlImportSemaphore(rml_context context, rml_semaphore_kind kind, rml_os_handle fd,
                              rml_semaphore* semaphore) {
  return Produce(__func__, semaphore, "semaphore", [&] {
    const auto made = ExchangeOf(context).ImportSemaphore(IsTimeline(kind), Descriptor::CopyOf(fd));
    return new _rml_semaphore{context->context, made};
  });
}

rml_status rmlCreateExportedSemaphore(rml_context context, rml_semaphore_kind kind,
                                      rml_os_handle* fd, rml_semaphore* semaphore) {
  return Guard(__func__, [&] {
    rml_semaphore& result = NewHandle(semaphore, "semaphore");
    *NotNull(fd, "fd") = system::kNoHandle;
    Descriptor file;
    const auto made = ExchangeOf(context).ExportSemaphore(IsTimeline(kind), file);
    result = new _rml_semaphore{context->context, made};
    *fd = file.Release();
  });
}

void rmlReleaseSemaphore(rml_semaphore semaphore) { Release(semaphore); }

rml_status rmlTakeTensors(rml_context context, const rml_handover* handover) {
  return Guard(__func__, [&] { HandOver(context, handover, /*is_taking=*/true); });
}

rml_status rmlGiveTensors(rml_context context, const rml_handover* handover) {
  return Guard(__func__, [&] { HandOver(context, handover, /*is_taking=*/false); });
}
