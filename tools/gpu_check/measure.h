// The measurements that several parts take. Each needs the device to itself.
#pragma once

#include <string>
#include <vector>

#include "gpu_check/stage.h"

namespace radeonml::gpu_check {

/// `rml SUBCOMMAND` on a network, at its size, with JSON.
Command RmlOnNetwork(const Stage& stage, const std::string& subcommand, const Workload& workload,
                     const std::string& precision, const std::vector<std::string>& options);

/// The figures of `rml bench`. It fails if the host computed nodes, or if float16 GEMMs did not get
/// the device's matrix units. Such a reply still has its figures.
Reply BenchNetwork(const Stage& stage, const Workload& workload, const std::string& precision,
                   const std::vector<std::string>& options = {});

/// The worker's figures. It fails if an output is wrong, or if the filter did not get the device's
/// matrix units. Such a reply still has its figures.
Reply BenchFrame(const Stage& stage, const Frame& frame);

/// A frame as the worker takes it.
Json DescribeFrame(const Stage& stage, const Frame& frame);

}  // namespace radeonml::gpu_check
