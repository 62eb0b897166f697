// Entry points: streams and events.
#include <chrono>

#include "driver/driver.h"

using namespace cuda_sim;

// The revision before 12.8, which cuda.h hides behind a macro.
#undef cuEventElapsedTime
extern "C"
    __attribute__((visibility("default"))) CUresult cuEventElapsedTime(float* milliseconds,
                                                                       CUevent start, CUevent end);

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    CUstream& result = Deref(handle);
    Require(flags <= CU_STREAM_NON_BLOCKING, CUDA_ERROR_INVALID_VALUE, "unknown flags");
    const auto stream = std::make_shared<Stream>();
    stream->queue = std::make_shared<Queue>(Queue{flags != CU_STREAM_NON_BLOCKING});
    context.queues.push_back(stream->queue);
    result = driver.Add<CUstream>(stream, &context);
  });
}

CUresult cuStreamDestroy(CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Stream>(stream);
    driver.Remove(stream);
  });
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return Guard(__func__, [&](Driver& driver) {
    const bool is_default = stream == nullptr || stream == CU_STREAM_LEGACY;
    Deref(context) = reinterpret_cast<CUcontext>(is_default ? &Driver::Current()
                                                            : driver.Find<Stream>(stream).context);
  });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    Complete(context.Enqueue(driver.QueueOf(stream)));
    context.ThrowIfFaulted();
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    Poll(driver.QueueOf(stream).last);
    Driver::Current().ThrowIfFaulted();
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    Queue& queue = driver.QueueOf(stream);
    Require(flags == CU_EVENT_WAIT_DEFAULT, CUDA_ERROR_INVALID_VALUE, "unknown flags");
    const WorkPtr awaited = driver.Find<Event>(event).work;
    Driver::Current().Enqueue(queue)->after.push_back(awaited);
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    CUevent& result = Deref(handle);
    Require(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_VALUE,
            "unknown flags");
    const auto event = std::make_shared<Event>();
    event->has_timing = (flags & CU_EVENT_DISABLE_TIMING) == 0;
    result = driver.Add<CUevent>(event, &context);
  });
}

CUresult cuEventDestroy(CUevent event) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Event>(event);
    driver.Remove(event);
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    auto& event = driver.Get<Event>(handle);
    driver.Record(event, event.context->Enqueue(driver.QueueOf(stream)));
  });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Event>(event);
    Require((flags == CU_EVENT_RECORD_EXTERNAL) == (driver.CaptureOf(stream) != nullptr),
            CUDA_ERROR_INVALID_VALUE, "a record is external in a capture, and only there");
    driver.Enqueue(stream, {.event = event});
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return Guard(__func__, [&](Driver& driver) {
    Complete(driver.Get<Event>(event).work);
    Driver::Current().ThrowIfFaulted();
  });
}

CUresult cuEventQuery(CUevent event) {
  return Guard(__func__, [&](Driver& driver) {
    Poll(driver.Get<Event>(event).work);
    Driver::Current().ThrowIfFaulted();
  });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return Guard(__func__, [&](Driver& driver) {
    const auto time_of = [&](CUevent handle) {
      const auto& event = driver.Get<Event>(handle);
      Require(event.has_timing && event.work, CUDA_ERROR_INVALID_HANDLE,
              "an event has no timing, or was never recorded");
      Require(event.work->is_done, CUDA_ERROR_NOT_READY, "an event is not complete");
      return *event.time;
    };
    const std::chrono::duration<float, std::milli> time = time_of(end) - time_of(start);
    Deref(milliseconds) = time.count();
  });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}
