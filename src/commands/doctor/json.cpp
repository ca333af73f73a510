#include <nlohmann/json.hpp>

#include "commands/doctor/output.hpp"

namespace rdma_qos {

std::string diagnosis_as_json(const Diagnosis& diagnosis) {
  using Document = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) {
    return text.empty() ? Document(nullptr) : Document(text);
  };
  Document document{{"schema", 1},
                    {"healthy", diagnosis.is_healthy()},
                    {"in_sync", diagnosis.settings == Verdict::kInSync}};
  for (const Finding::Level level : {Finding::Level::kError, Finding::Level::kWarning,
                                     Finding::Level::kUnknown, Finding::Level::kAdvice}) {
    document["counts"][std::string(name_of(level))] = diagnosis.count(level);
  }
  Document& findings = document["findings"] = Document::array();
  for (const Finding& finding : diagnosis.findings) {
    findings.push_back({{"level", name_of(finding.level)},
                        {"check", finding.check},
                        {"subject", or_null(finding.subject)},
                        {"seen", finding.seen},
                        {"why", finding.why},
                        {"fix", finding.fix}});
  }
  Document& devices = document["devices"] = Document::array();
  for (const DeviceFacts& device : diagnosis.devices) {
    devices.push_back(
        {{"name", device.name},
         {"group", device.group},
         {"pci", or_null(device.pci)},
         {"rdma_device", or_null(device.rdma_device)},
         {"model", or_null(device.model)},
         {"driver", or_null(device.driver)},
         {"driver_version", or_null(device.driver_version)},
         {"firmware_version", or_null(device.firmware_version)},
         {"mtu", device.mtu ? Document(*device.mtu) : Document(nullptr)},
         {"rdma_mtu", device.mtu ? Document(rdma_mtu_for(*device.mtu)) : Document(nullptr)}});
  }
  // Escaping all but ASCII keeps a terminal's control characters, C1 included, out of the output.
  return document.dump(2, ' ', true, Document::error_handler_t::replace) + "\n";
}

}  // namespace rdma_qos
