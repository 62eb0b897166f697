#pragma once

#include <memory>
#include <string>

#include "ort/kernel.h"

namespace radeonml::ort {

/// Our part in one session: it claims nodes, and makes kernels of them.
class Provider : public OrtEp {
 public:
  Provider(std::shared_ptr<Memory> memory, Context context, const OrtLogger* logger);

 private:
  void Claim(Ort::ConstGraph graph, OrtEpGraphSupportInfo* claims) const;
  /// Logs why not.
  bool CanRun(Ort::ConstGraph graph, Ort::ConstNode node) const;
  std::unique_ptr<Kernel> KernelOf(Ort::ConstGraph graph, Ort::ConstNode fused) const;
  void LogLeft(OrtLoggingLevel level, Ort::ConstNode node, const std::string& cause) const;
  void Log(OrtLoggingLevel level, const std::string& message) const;

  std::shared_ptr<Memory> memory_;
  Context context_;
  Ort::Logger logger_;
};

}  // namespace radeonml::ort
