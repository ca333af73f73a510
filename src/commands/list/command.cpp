#include <ifaddrs.h>
#include <netdb.h>

#include <filesystem>

#include "commands/list/ports.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/drivers/gpu/gpu.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

/// A host without NUMA shows -1.
std::optional<std::uint64_t> numa_node_of(const std::string& function_path) {
  return parse_unsigned(read_file(function_path + "/numa_node").value_or(""));
}

/// By interface, without the link-local ones.
std::multimap<std::string, std::string> addresses_as_text() {
  ifaddrs* first = nullptr;
  ::getifaddrs(&first);
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, ::freeifaddrs);
  std::multimap<std::string, std::string> addresses;
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    std::array<char, NI_MAXHOST> text{};
    if (each->ifa_addr != nullptr &&
        ::getnameinfo(each->ifa_addr, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0 &&
        !std::string_view(text.data()).starts_with("fe80:")) {
      addresses.emplace(each->ifa_name, text.data());
    }
  }
  return addresses;
}

ListedPort read_listed_port(LinuxKernel& kernel, const Nic& nic) {
  ListedPort port{.name = nic.name(),
                  .rdma_device = nic.rdma.value().device,
                  .pci = nic.function.pci,
                  .model = model_name(read_pci_device(nic.function.pci)),
                  .driver = nic.function.driver,
                  .firmware = kernel.driver_info(nic.link.value()).value_or({}).firmware,
                  .numa_node = numa_node_of(nic.function.path)};
  if (const Result<LinkState> link = kernel.link(nic.link.value().index)) {
    port.link = !link->is_up ? "down" : link->has_carrier ? "up" : "no carrier";
    port.speed = link->has_carrier ? kernel.link_speed(nic.link.value()).value_or({}) : Rate{};
  }
  return port;
}

}  // namespace

std::optional<NearGpu> nearest_gpu(const std::string& nic_path,
                                   const std::vector<std::string>& gpu_paths) {
  // Above the bridges is the host bridge's directory, which is no PCI function.
  for (auto above = std::filesystem::path(nic_path).parent_path();
       above.string().find("/pci") != std::string::npos; above = above.parent_path()) {
    for (const std::filesystem::path gpu : gpu_paths) {
      if (gpu.string().starts_with(above.string() + "/")) {
        return NearGpu{gpu.filename(),
                       above.filename().string().starts_with("pci") ? "host bridge" : "switch"};
      }
    }
  }
  for (const std::filesystem::path gpu : gpu_paths) {
    if (numa_node_of(nic_path) && numa_node_of(nic_path) == numa_node_of(gpu)) {
      return NearGpu{gpu.filename(), "NUMA node"};
    }
  }
  return std::nullopt;
}

ExitCode list_command(const Options& options) {
  LinuxKernel kernel;
  const Result<Assignment> assignment = scan_host(kernel, {}).transform(&HostSnapshot::assignment);
  if (!assignment) {
    return fail(ExitCode::kUnknown, assignment.error().message);
  }
  const auto addresses = addresses_as_text();
  const std::vector<std::string> gpus = compute_gpu_paths();
  std::vector<ListedPort> ports;
  std::vector<Link> links;
  for (const Member& member : assignment->members) {
    const Nic& nic = member.nic;
    if (!nic.link || nic.is_vf()) {
      continue;
    }
    ListedPort& port = ports.emplace_back(read_listed_port(kernel, nic));
    links.push_back(*nic.link);
    port.gpu = nearest_gpu(nic.function.path, gpus);
    for (const auto& [interface, address] : addresses) {
      if (interface == port.name || contains(nic.uppers, interface, &Link::name)) {
        port.addresses.push_back(address);
      }
    }
  }
  if (options.with_switch) {
    const std::vector<Neighbour> neighbours = listen_to_switches(kernel, links, options.timeout);
    for (std::size_t index = 0; index < ports.size(); ++index) {
      ports[index].neighbour = neighbours[index];
    }
  }
  fmt::print("{}", options.json ? json_with_meta(port_list_as_json(ports), "", "")
                                : port_list_text(ports));
  for (const NicReport& unread : assignment->absent) {
    log_message(Severity::kError, unread.name + ": " + unread.condition.reason);
  }
  return assignment->absent.empty() ? ExitCode::kOk : ExitCode::kUnknown;
}

}  // namespace rdma_qos
