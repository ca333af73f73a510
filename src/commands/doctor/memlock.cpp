#include "commands/doctor/checks.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// The soft limit in bytes; empty if there is none, or it cannot be read.
std::optional<std::uint64_t> memlock_limit_of(const std::string& process) {
  constexpr std::string_view kTitle = "Max locked memory";
  for (const std::string& line : split(read_file(process + "/limits").value_or(""), "\n")) {
    if (line.starts_with(kTitle)) {
      return parse_unsigned(split(line.substr(kTitle.size()), " ").at(0));
    }
  }
  return std::nullopt;
}

}  // namespace

FindingList check_memlock(const CheckContext& host) {
  FindingList findings;
  const auto judge = [&](const std::string& process, const std::string& subject,
                         Finding::Level level, const std::string& fix) {
    if (const std::optional<std::uint64_t> bytes = memlock_limit_of(process)) {
      findings.push_back({level, "memlock", subject,
                          fmt::format("the limit on locked memory is {} KiB", *bytes / 1024),
                          "a job that inherits it cannot register its buffers without CAP_IPC_LOCK",
                          fix});
    }
  };
  if (managed_members_of(host).empty()) {
    return findings;
  }
  for (const std::string& pid : list_directory("/proc")) {
    const std::string name(
        trim(parse_unsigned(pid) ? read_file("/proc/" + pid + "/comm").value_or("") : ""));
    // Pods that use RDMA often have the capability.
    if (name == "slurmd" || name == "containerd" || name == "crio") {
      judge("/proc/" + pid, name,
            name == "slurmd" ? Finding::Level::kWarning : Finding::Level::kAdvice,
            "set LimitMEMLOCK=infinity in its unit");
    }
  }
  judge("/proc/self", "environment", Finding::Level::kAdvice,
        "if jobs start from such a shell, set memlock to unlimited in /etc/security/limits.d");
  return findings;
}

}  // namespace rdma_qos
