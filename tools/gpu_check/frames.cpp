// Whole frames through the filters, one process at a time, so that each has the card to itself.
#include "gpu_check/measure.h"

namespace radeonml::gpu_check {

void TimeFrames(const Stage& stage) {
  for (const Frame& frame : stage.Frames()) {
    const Reply reply = BenchFrame(stage, frame);
    stage.caller.report.Add(stage.Measured(frame.name, reply), stage.Remark(reply));
  }
}

}  // namespace radeonml::gpu_check
