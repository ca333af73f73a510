#include "reconcile/usage.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string name_of(const RdmaUser& user, Kernel& kernel) {
  if (user.pid == 0) {
    return user.kernel_module.empty() ? "a process in another namespace"
                                      : "kernel module " + user.kernel_module;
  }
  const Result<std::string> name = kernel.read_file(fmt::format("/proc/{}/comm", user.pid));
  return name ? fmt::format("{} (pid {})", trim(*name), user.pid) : fmt::format("pid {}", user.pid);
}

/// Empty if it has none.
std::string users_of(const RdmaPort& rdma, Kernel& kernel) {
  constexpr std::size_t kMostNamed = 3;
  if (rdma.is_in_pod()) {
    return rdma.device + ", which is in a pod";
  }
  const Result<RdmaUsers> users =
      kernel.rdma_users(static_cast<std::uint32_t>(rdma.generation), rdma.port);
  if (!users) {
    return fmt::format("{}, which may be in use: {}", rdma.device, users.error().message);
  }
  std::vector<RdmaUser> named(users->begin(), users->end());
  named.resize(std::min(named.size(), kMostNamed));
  return named.empty()
             ? ""
             : fmt::format(
                   "{}{} on {}",
                   join(named, ", ", [&](const RdmaUser& user) { return name_of(user, kernel); }),
                   named.size() < users->size() ? " and others" : "", rdma.device);
}

/// Empty if the PCI device in that directory has no such variable.
std::string uevent_value(const std::string& directory, const std::string& name, Kernel& kernel) {
  for (const std::string& line :
       split(kernel.read_file(directory + "/uevent").value_or(""), "\n")) {
    if (line.starts_with(name + "=")) {
      return line.substr(name.size() + 1);
    }
  }
  return "";
}

bool shares_wire(const Nic& port, const Nic& other) {
  if (!port.rdma || !other.rdma) {
    return port.id == other.id;
  }
  // A RoCE LAG or a multiport e-switch sends through any of its ports.
  if (port.rdma->generation == other.rdma->generation) {
    return port.rdma->port == other.rdma->port || port.rdma->is_raw;
  }
  const bool is_same_card = (port.rdma->card != 0 && port.rdma->card == other.rdma->card) ||
                            (!port.function.pci.empty() && port.slot() == other.slot());
  // Drivers name an interface's physical port p0, p1 and so on.
  const std::string port_name = port.link.value_or(Link{}).physical_port_name;
  return is_same_card && (other.is_secondary || (other.link && !port_name.empty() &&
                                                 other.link->physical_port_name == port_name));
}

}  // namespace

Holder holder_of_function(const std::string& id, const Topology& topology, Kernel& kernel) {
  std::string users;
  if (const auto nic = std::ranges::find(topology.nics, id, &Nic::id); nic != topology.nics.end()) {
    users = nic->rdma ? users_of(*nic->rdma, kernel) : "";
  } else if (const std::string driver =
                 uevent_value("/sys/bus/pci/devices/" + id, "DRIVER", kernel);
             !driver.empty()) {
    users = fmt::format("VF {}, which is bound to {}", id, driver);
  }
  return users.empty() ? Holder{} : Holder{id, users};
}

Holder holder_of_wire(const Nic& port, const Topology& topology, Kernel& kernel) {
  std::set<std::string> functions;
  std::set<std::string> directories;
  for (const Nic& nic : topology.nics) {
    if (!nic.is_vf() && shares_wire(port, nic)) {
      functions.insert(nic.id);
      directories.insert(nic.function.path);
    }
  }
  for (const Nic& nic : topology.nics) {
    if (functions.contains(nic.parent_id)) {
      functions.insert(nic.id);
    }
  }
  for (const std::string& id : functions) {
    if (Holder holder = holder_of_function(id, topology, kernel)) {
      return holder;
    }
  }
  // A VF in a virtual machine has neither an interface nor an RDMA device here.
  directories.erase("");
  for (const std::string& directory : directories) {
    for (const std::string& entry : kernel.list_directory(directory)) {
      const std::string id =
          entry.starts_with("virtfn")
              ? uevent_value(fmt::format("{}/{}", directory, entry), "PCI_SLOT_NAME", kernel)
              : "";
      if (Holder holder = id.empty() || functions.contains(id)
                              ? Holder{}
                              : holder_of_function(id, topology, kernel)) {
        return holder;
      }
    }
  }
  return {};
}

BondLinks links_around(const VisitContext& context) {
  const Nic& nic = context.member.nic;
  Kernel& kernel = context.kernel;
  // A link that cannot be read, or is in a pod, may be in use.
  BondLinks links{
      .has_carrier =
          !nic.link ||
          kernel.link(nic.link->index).transform(&LinkState::has_carrier).value_or(true)};
  bool has_live_peer = false;
  for (const Nic& peer : context.host.topology.nics) {
    if (nic.bond == 0 || peer.bond != nic.bond || peer.id == nic.id || !peer.link) {
      continue;
    }
    const LinkState link = kernel.link(peer.link->index).value_or({});
    const std::optional<Interruption> interruption =
        context.state.load(peer.id, kernel.now()).value_or({}).interruption;
    if (interruption && !interruption->is_over(link, kernel.now())) {
      links.recovering_peer = peer.name();
    }
    has_live_peer = has_live_peer || link.is_live();
    links.dead_peer = has_live_peer ? "" : peer.name();
  }
  return links;
}

}  // namespace rdma_qos
