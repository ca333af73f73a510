#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/model/finding.hpp"
#include "rdma_qos/model/health.hpp"
#include "rdma_qos/model/report.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// What one compares between the nodes of a cluster. Text that is not known is empty.
struct DeviceFacts {
  std::string name;
  std::string group;
  std::string pci;
  std::string rdma_device;
  std::string model;
  std::string driver;
  std::string driver_version;
  std::string firmware_version;
  std::optional<unsigned> mtu;
};

/// All that --doctor prints.
struct Diagnosis {
  FindingList findings;
  std::vector<DeviceFacts> devices;
  /// That of --query.
  Verdict settings = Verdict::kInSync;

  std::size_t count(Finding::Level level) const {
    return static_cast<std::size_t>(std::ranges::count(findings, level, &Finding::level));
  }
  Verdict verdict() const { return count(Finding::Level::kError) > 0 ? Verdict::kWrong : settings; }
  bool is_healthy() const;
};

std::string_view name_of(Finding::Level level);

/// The largest RDMA payload that fits an interface's MTU; 0 if none does.
unsigned rdma_mtu_for(unsigned interface_mtu);

/// With `quiet`, only what is worse than advice, and nothing if there is none.
std::string diagnosis_text(const Diagnosis& diagnosis, const Pen& pen, bool quiet);
Json diagnosis_as_json(const Diagnosis& diagnosis);

}  // namespace rdma_qos
