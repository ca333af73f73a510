#include <ifaddrs.h>
#include <linux/rtnetlink.h>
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

/// The interface of the best IPv4 default route; 0 if there is none, or it has several.
int default_route_index(Kernel& kernel) {
  const std::vector<SubnetRoute> routes = kernel.routes(RT_TABLE_MAIN).value_or({});
  const auto best = std::ranges::find(routes, Ipv4Prefix{.length = 0}, &SubnetRoute::subnet);
  return best != routes.end() ? best->link_index : 0;
}

/// Whether the interface is the port's own, or a bond, VLAN or bridge above it.
bool sends_through(int index, const Nic& nic) {
  const auto is_it = [&](const Link& link) { return link.index == index || link.master == index; };
  return index != 0 && (is_it(nic.link.value()) || std::ranges::any_of(nic.uppers, is_it));
}

/// The class of rdma_cm, or else the forced one, or else just the one priority that has PFC.
std::optional<Marking> tuned_marking(const SettingValues& values) {
  const auto pfc = value_as<PrioritySet>(value_in(values, Setting::kPfc));
  const std::vector<Priority> lossless = pfc.value_or(PrioritySet()).members();
  const std::optional<Priority> only =
      lossless.size() == 1 ? std::optional(lossless.front()) : std::nullopt;
  for (const Setting setting : {Setting::kCmaRoceTos, Setting::kForceTos}) {
    if (const auto tos = value_as<Tos>(value_in(values, setting)); tos && *tos != Tos(0)) {
      const Dscp dscp = dscp_of(*tos);
      const Priority priority = value_in(values, Setting::kTrust) == Value(Trust::kDscp)
                                    ? value_as<DscpMap>(value_in(values, Setting::kDscpMap))
                                          .value_or(DscpMap{})[dscp.value()]
                                          .value_or(default_priority(dscp))
                                    : only.value_or(default_priority(dscp));
      return ecn_bits(*tos) != 0 ? Marking{.priority = priority, .tos = tos}
                                 : Marking{priority, dscp};
    }
  }
  return only ? std::optional(Marking{only}) : std::nullopt;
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
  const Result<HostSnapshot> host = scan_host(kernel, {});
  if (!host) {
    return fail(ExitCode::kUnknown, host.error().message);
  }
  const Assignment& assignment = host->assignment;
  StateDirectory state(kRunDirectory);
  const int default_route = default_route_index(kernel);
  const auto addresses = addresses_as_text();
  const std::vector<std::string> gpus = compute_gpu_paths();
  std::vector<ListedPort> ports;
  std::vector<Link> links;
  for (const Member& member : assignment.members) {
    const Nic& nic = member.nic;
    if (!nic.link || nic.is_vf()) {
      continue;
    }
    ListedPort& port = ports.emplace_back(read_listed_port(kernel, nic));
    links.push_back(*nic.link);
    port.gpu = nearest_gpu(nic.function.path, gpus);
    port.has_default_route = sends_through(default_route, nic);
    port.tuned = tuned_marking(Visit({kernel, state, *host, member}, {.depth = Depth::kEverything})
                                   .finish()
                                   .report.settings.unmanaged);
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
  for (const NicReport& unread : assignment.absent) {
    log_message(Severity::kError, unread.name + ": " + unread.condition.reason);
  }
  return assignment.absent.empty() ? ExitCode::kOk : ExitCode::kUnknown;
}

}  // namespace rdma_qos
