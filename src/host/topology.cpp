#include "rdma_qos/host/topology.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "rdma_qos/base/ranges.hpp"

namespace rdma_qos {
namespace {

/// An uplink is "p0"; what stands for a function is "pf0vf1", "pf0sf8", "c1pf0" or "pf0".
bool is_representor(const Link& link) {
  const std::string& name = link.physical_port_name;
  return name.starts_with("pf") || name.starts_with("vf") ||
         (name.starts_with('c') && name.find("pf") != std::string::npos);
}

std::string id_of(const Function& function, unsigned port) {
  const std::string name = std::filesystem::path(function.path).filename().string();
  const std::string id =
      function.subfunction.empty() ? name : function.pci + "-" + function.subfunction;
  return port == 0 ? id : id + "-port" + std::to_string(port + 1);
}

RdmaPort port_of(const RdmaDevice& device, unsigned index) {
  return {device.name,      index + 1,     device.generation, device.function.path,
          device.name_file, device.is_raw, device.card};
}

class TopologyBuilder {
 public:
  explicit TopologyBuilder(const Inventory& inventory) {
    for (const Interface& interface : inventory.interfaces) {
      add_interface(interface);
    }
    for (auto& [id, nic] : nics_) {
      find_uppers(nic);
    }
    for (const RdmaDevice& device : inventory.rdma_devices) {
      add_rdma_device(device);
    }
    share_lag_devices();
    share_multiport_devices();
    find_secondaries(inventory.rdma_devices);
    find_parents();
  }

  Topology take() {
    Topology topology;
    for (auto& [id, nic] : nics_) {
      topology.nics.push_back(std::move(nic));
    }
    for (auto& [index, upper] : uppers_) {
      topology.uppers.push_back(std::move(upper));
    }
    return topology;
  }

 private:
  struct FunctionPort {
    unsigned port;
    Nic* nic;
  };

  void add_interface(const Interface& interface) {
    const Link& link = interface.link;
    if (is_upper(link)) {
      uppers_[link.index] = link;
      vlans_on_.emplace(link.lower, link.index);
      return;
    }
    Nic nic{.function = interface.function, .link = link};
    if (!link.is_ethernet) {
      nic.unfit = "is not an Ethernet port";
    } else if (is_representor(link)) {
      nic.unfit = "is a representor";
      nic.function = {};
    }
    const bool is_hardware = !nic.function.path.empty() && nic.unfit.empty();
    nic.id = id_of(interface.function, interface.port);
    if (!is_hardware || nics_.contains(nic.id)) {
      nic.id = "ifindex-" + std::to_string(link.index);
    }
    Nic& stored = nics_[nic.id] = nic;
    if (is_hardware) {
      ports_of_function_[nic.function.path].push_back({interface.port, &stored});
    }
  }

  void find_uppers(Nic& nic) const {
    std::vector<const Link*> waiting{&nic.link.value()};
    std::set<int> found;
    while (!waiting.empty()) {
      const Link& link = *waiting.back();
      waiting.pop_back();
      const auto add = [&](const Link& upper) {
        if (found.insert(upper.index).second) {
          nic.uppers.push_back(upper);
          waiting.push_back(&upper);
        }
      };
      if (const auto master = uppers_.find(link.master); master != uppers_.end()) {
        nic.bond = nic.bond != 0 ? nic.bond : link.master;
        add(master->second);
      }
      for (auto [vlan, end] = vlans_on_.equal_range(link.index); vlan != end; ++vlan) {
        add(uppers_.at(vlan->second));
      }
    }
  }

  void add_rdma_device(const RdmaDevice& device) {
    if (device.roce_ports.empty()) {
      return;
    }
    bool attached = false;
    // Some drivers number an interface by its place on the card, though its function has only one.
    for (const FunctionPort& candidate : ports_of_function_[device.function.path]) {
      const bool is_only_port =
          device.roce_ports.size() == 1 && ports_of_function_[device.function.path].size() == 1;
      const unsigned index = is_only_port ? 0 : candidate.port;
      if (index < device.roce_ports.size() && device.roce_ports[index]) {
        candidate.nic->rdma = port_of(device, index);
        attached = true;
      }
    }
    if (device.link_index != 0 && device.roce_ports.front()) {
      attached = attach_beneath(device, device.link_index, 0) || attached;
    }
    // Under dual-port affiliation the card's second PF has no RDMA device of its own.
    if (device.second_link_index != 0 && device.roce_ports.back()) {
      attach_beneath(device, device.second_link_index, 1);
    }
    if (!attached && !device.function.path.empty()) {
      add_without_interface(device);
    }
  }

  bool attach_beneath(const RdmaDevice& device, int link_index, unsigned index) {
    const auto is_its_link = [&](const Link& link) { return link.index == link_index; };
    bool attached = false;
    for (auto& [id, nic] : nics_) {
      if (!nic.rdma && nic.link &&
          (is_its_link(*nic.link) || std::ranges::any_of(nic.uppers, is_its_link))) {
        nic.rdma = port_of(device, index);
        attached = true;
      }
    }
    return attached;
  }

  void add_without_interface(const RdmaDevice& device) {
    Nic nic{
        .id = id_of(device.function, 0), .function = device.function, .rdma = port_of(device, 0)};
    if (!device.roce_ports.front()) {
      nic.unfit = "is not a RoCE port";
    }
    if (nics_.contains(nic.id)) {
      nic.id += "-rdma";
    }
    nics_.emplace(nic.id, nic);
  }

  /// Bonding the ports of one card replaces their RDMA devices with one, on the first function.
  void share_lag_devices() {
    std::multimap<int, const Nic*> owners;
    for (const auto& [id, nic] : nics_) {
      if (nic.bond != 0 && nic.rdma) {
        owners.emplace(nic.bond, &nic);
      }
    }
    for (auto& [id, nic] : nics_) {
      for (auto [entry, end] = owners.equal_range(nic.bond); entry != end && !nic.rdma; ++entry) {
        const Nic& owner = *entry->second;
        // udev may have renamed the device, and a hypervisor may have split the card's functions.
        const bool is_lag = owner.rdma.value().device.find("bond") != std::string::npos ||
                            (!nic.function.pci.empty() && owner.slot() == nic.slot());
        if (is_lag && owner.function.driver == nic.function.driver) {
          nic.rdma = owner.rdma;
        }
      }
    }
  }

  /// A multiport e-switch has one raw device for all the uplinks of a card, and no bond.
  void share_multiport_devices() {
    std::map<std::string, RdmaPort> raw_by_slot;
    for (const auto& [id, nic] : nics_) {
      if (nic.rdma && nic.rdma->is_raw && !nic.is_vf()) {
        raw_by_slot.emplace(nic.slot(), *nic.rdma);
      }
    }
    for (auto& [id, nic] : nics_) {
      const auto raw = raw_by_slot.find(nic.slot());
      if (!nic.rdma && nic.link && !nic.is_vf() && !nic.link->physical_port_name.empty() &&
          raw != raw_by_slot.end()) {
        nic.rdma = raw->second;
        nic.rdma->port = 0;
      }
    }
  }

  void find_secondaries(const std::vector<RdmaDevice>& devices) {
    for (const RdmaDevice& device : devices) {
      const auto is_primary = [&](const RdmaDevice& other) {
        return other.card == device.card && other.function.parent_path.empty() &&
               !ports_of_function_[other.function.path].empty();
      };
      const auto nic = device.has_no_interface && device.card != 0
                           ? nics_.find(id_of(device.function, 0))
                           : nics_.end();
      if (nic != nics_.end()) {
        nic->second.is_secondary = std::ranges::any_of(devices, is_primary);
      }
    }
  }

  void find_parents() {
    std::map<std::string, const Nic*> first_of_function;
    for (const auto& [id, nic] : nics_) {
      first_of_function.emplace(nic.function.path, &nic);
    }
    for (auto& [id, nic] : nics_) {
      const auto parent = first_of_function.find(nic.function.parent_path);
      if (nic.is_vf() && parent != first_of_function.end()) {
        nic.parent_id = parent->second->id;
        nic.unfit = nic.unfit.empty() ? parent->second->unfit : nic.unfit;
      }
    }
  }

  std::map<std::string, Nic> nics_;
  std::map<int, Link> uppers_;
  std::multimap<int, int> vlans_on_;
  std::map<std::string, std::vector<FunctionPort>> ports_of_function_;
};

}  // namespace

bool is_upper(const Link& link) {
  return contains(kUpperKinds, link.kind);
}

Topology build_topology(const Inventory& inventory) {
  Topology topology = TopologyBuilder(inventory).take();
  topology.unreadable = inventory.unreadable;
  return topology;
}

}  // namespace rdma_qos
