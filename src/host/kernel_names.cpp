#include "rdma_qos/host/kernel_names.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

/// As in eth2, or a glob of such names. The RDMA device of a LAG has "bond" before its number.
bool is_kernel_name(std::string_view name, std::string_view stem) {
  return !stem.empty() && name.starts_with(stem) && name.size() > stem.size() &&
         name.find_first_not_of("0123456789_bond*?[]!-", stem.size()) == std::string_view::npos;
}

}  // namespace

bool has_renamed_rdma_device(const Nic& nic) {
  return nic.rdma && !nic.rdma_stem.empty() && !is_kernel_name(nic.rdma->device, nic.rdma_stem);
}

std::string name_since_rename(const Selector& selector, const Nic& nic) {
  if (!nic.rdma || selector.kind == Selector::Kind::kDriver) {
    return "";
  }
  if (is_kernel_name(selector.text, nic.rdma_stem) && has_renamed_rdma_device(nic)) {
    return nic.rdma->device;
  }
  return is_kernel_name(selector.text, "eth") && nic.link && nic.link->kind.empty() &&
                 !is_kernel_name(nic.link->name, "eth")
             ? nic.link->name
             : "";
}

std::string hint_at_renames(const Selector& selector, const Topology& topology) {
  std::vector<std::string> names;
  for (const Nic& nic : topology.nics) {
    if (const std::string name = name_since_rename(selector, nic); !name.empty() && !nic.is_vf()) {
      names.push_back(fmt::format("{} at {}", name, nic.function.pci));
    }
  }
  return names.empty() ? ""
                       : fmt::format(
                             "udev has renamed devices like {} here, so use a present name or a "
                             "PCI address: {}",
                             selector.text, join(names, ", "));
}

}  // namespace rdma_qos
