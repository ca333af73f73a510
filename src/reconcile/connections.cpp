#include "reconcile/connections.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string owner_of(const QueuePair& pair, Kernel& kernel) {
  if (pair.pid == 0) {
    return pair.kernel_module.empty() ? "a process in another namespace"
                                      : "the kernel's " + pair.kernel_module;
  }
  const Result<std::string> name = kernel.read_file(fmt::format("/proc/{}/comm", pair.pid));
  return name ? fmt::format("{} (pid {})", trim(*name), pair.pid) : fmt::format("pid {}", pair.pid);
}

void add_device(const RdmaPort& rdma, Kernel& kernel, Connections& connections) {
  const auto index = static_cast<std::uint32_t>(rdma.generation);
  const Result<std::vector<QueuePair>> pairs =
      rdma.is_in_pod() ? Error{0, "it is in a pod"} : kernel.queue_pairs(index);
  if (!pairs) {
    connections.doubt =
        fmt::format("those of {} cannot be counted: {}", rdma.device, pairs.error().message);
    return;
  }
  std::size_t count = 0;
  std::set<std::pair<unsigned, std::string>> seen;
  for (const QueuePair& pair : *pairs) {
    if (pair.is_connection && (pair.port == 0 || pair.port == rdma.port)) {
      ++count;
      if (seen.emplace(pair.pid, pair.kernel_module).second) {
        connections.owners.insert(owner_of(pair, kernel));
      }
    }
  }
  connections.count += count;
  if (count > 0) {
    connections.other_pairs[index] = pairs->size() - count;
  }
}

}  // namespace

Connections connections_of(const Nic& port, const Topology& topology, Kernel& kernel) {
  // Copied first, because the daemon may list the devices again during a slow read.
  std::vector<RdmaPort> devices;
  for (const Nic& nic : topology.nics) {
    if (nic.rdma && (nic.id == port.id || nic.parent_id == port.id)) {
      devices.push_back(*nic.rdma);
    }
  }
  Connections connections;
  for (const RdmaPort& rdma : devices) {
    add_device(rdma, kernel, connections);
  }
  return connections;
}

bool may_have_ended(const Connections& connections, Kernel& kernel) {
  return connections.count > 0 &&
         std::ranges::all_of(connections.other_pairs, [&](const auto& device) {
           return kernel.count_queue_pairs(device.first).value_or(UINT64_MAX) <= device.second;
         });
}

std::string describe(const Connections& connections) {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::string> owners(connections.owners.begin(), connections.owners.end());
  if (owners.size() > kMostNamed) {
    owners.resize(kMostNamed);
    owners.push_back(fmt::format("{} more", connections.owners.size() - kMostNamed));
  }
  return count_of(connections.count, "RDMA connection") +
         (owners.empty() ? "" : ", of " + join(owners, ", ")) +
         (connections.doubt.empty() ? "" : "; " + connections.doubt);
}

}  // namespace rdma_qos
