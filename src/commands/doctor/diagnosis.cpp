#include "commands/doctor/diagnosis.hpp"

#include "rdma_qos/base/text.hpp"
#include "rdma_qos/model/json.hpp"

namespace rdma_qos {

bool Diagnosis::is_healthy() const {
  // Whoever asks for --switch wants the switch to be part of the answer.
  return verdict() == Verdict::kInSync && count(Finding::Level::kWarning) == 0 &&
         !contains(findings, "switch_heard", &Finding::check);
}

std::string_view name_of(Finding::Level level) {
  return name_among<Finding::Level::kError>(level, "advice", "unknown", "warning", "error");
}

unsigned rdma_mtu_for(unsigned interface_mtu) {
  // As the kernel reckons: IPv6, UDP, the base header, the largest extensions, and the checksum.
  constexpr unsigned kHeaders = 40 + 8 + 12 + 4 + 28 + 4;
  for (const unsigned payload : {4096U, 2048U, 1024U, 512U, 256U}) {
    if (payload + kHeaders <= interface_mtu) {
      return payload;
    }
  }
  return 0;
}

Json diagnosis_as_json(const Diagnosis& diagnosis) {
  Json document{{"schema", 1},
                {"healthy", diagnosis.is_healthy()},
                {"in_sync", diagnosis.settings == Verdict::kInSync}};
  for (const Finding::Level level : {Finding::Level::kError, Finding::Level::kWarning,
                                     Finding::Level::kUnknown, Finding::Level::kAdvice}) {
    document["counts"][std::string(name_of(level))] = diagnosis.count(level);
  }
  Json& findings = document["findings"] = Json::array();
  for (const Finding& finding : diagnosis.findings) {
    findings.push_back({{"level", name_of(finding.level)},
                        {"check", finding.check},
                        {"subject", text_or_null(finding.subject)},
                        {"seen", finding.seen},
                        {"why", finding.why},
                        {"fix", finding.fix}});
  }
  Json& devices = document["devices"] = Json::array();
  for (const DeviceFacts& device : diagnosis.devices) {
    devices.push_back({{"name", device.name},
                       {"group", device.group},
                       {"pci", text_or_null(device.pci)},
                       {"rdma_device", text_or_null(device.rdma_device)},
                       {"model", text_or_null(device.model)},
                       {"driver", text_or_null(device.driver)},
                       {"driver_version", text_or_null(device.driver_version)},
                       {"firmware_version", text_or_null(device.firmware_version)},
                       {"mtu", device.mtu ? Json(*device.mtu) : Json(nullptr)},
                       {"rdma_mtu", device.mtu ? Json(rdma_mtu_for(*device.mtu)) : Json(nullptr)}});
  }
  return document;
}

}  // namespace rdma_qos
