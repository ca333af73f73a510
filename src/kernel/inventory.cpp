#include "rdma_qos/kernel/inventory.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <set>

#include "kernel/messages.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

constexpr int kScanAttempts = 5;
/// Further ports belong to switchdev representors.
constexpr unsigned kMostPhysicalPorts = 2;

Error moving_target() {
  return {EAGAIN, "devices were renamed or removed while they were listed"};
}

bool is_pci_address(const std::string& name) {
  return name.size() >= 12 && name[name.size() - 2] == '.' && name[name.size() - 5] == ':';
}

/// Empty if there is none. Unlike `canonical` it is one system call, which will do in sysfs.
std::filesystem::path follow_sysfs_link(const std::filesystem::path& link) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(link, error);
  return error ? target : (link.parent_path() / target).lexically_normal();
}

/// `device_path` is that of an interface or RDMA device: <function>/<class>/<name>.
Function read_function(const std::filesystem::path& device_path) {
  Function function{.path = device_path.parent_path().parent_path()};
  if (function.path == "/sys/devices/virtual") {
    return {};
  }
  std::filesystem::path pci_path = function.path;
  while (pci_path.has_filename() && !is_pci_address(pci_path.filename())) {
    pci_path = pci_path.parent_path();
  }
  function.pci = pci_path.filename();
  function.driver = follow_sysfs_link(function.path + "/driver").filename();
  function.pci_device_id =
      static_cast<std::uint16_t>(read_number(function.path + "/device").value_or(0));
  if (const Result<std::uint64_t> number = read_number(function.path + "/sfnum")) {
    function.subfunction = "sf" + std::to_string(*number);
    function.parent_path = pci_path;
    function.driver = follow_sysfs_link(pci_path / "driver").filename();
  } else {
    function.parent_path = follow_sysfs_link(function.path + "/physfn");
  }
  return function;
}

Result<Interface> read_interface(const Link& link) {
  const std::string path = follow_sysfs_link("/sys/class/net/" + link.name);
  const Result<std::uint64_t> index = read_number(path + "/ifindex");
  const Result<std::uint64_t> port = index ? read_number(path + "/dev_port") : index;
  if (!port || *index != static_cast<std::uint64_t>(link.index)) {
    return port ? moving_target() : port.error();
  }
  return Interface{link, read_function(path), static_cast<unsigned>(*port)};
}

Result<RdmaDevice> read_rdma_device(const RdmaDeviceInfo& info) {
  const std::string path = follow_sysfs_link("/sys/class/infiniband/" + info.name);
  RdmaDevice device{
      .generation = info.index, .is_raw = info.protocol.empty(), .card = info.system_image_guid};
  const bool is_roce_family = info.protocol != "iw" && info.protocol != "usnic";
  for (unsigned port = 1; port <= std::min(info.port_count, kMostPhysicalPorts); ++port) {
    const Result<std::string> layer =
        read_file(path + "/ports/" + std::to_string(port) + "/link_layer");
    if (!layer) {
      return layer.error();
    }
    device.roce_ports.push_back(is_roce_family && trim(*layer) == "Ethernet");
  }
  device.function = read_function(path);
  return device;
}

bool names_are_unchanged(const std::vector<RdmaDeviceInfo>& before) {
  const Result<std::vector<RdmaDeviceInfo>> after = list_rdma_devices();
  return after && std::all_of(after->begin(), after->end(), [&](const RdmaDeviceInfo& now) {
           return std::ranges::none_of(before, [&](const RdmaDeviceInfo& then) {
             return (then.name == now.name) != (then.index == now.index);
           });
         });
}

/// In exclusive mode a VF's RDMA device leaves nldev and sysfs when it moves into a pod. Its verbs
/// node stays, and names it.
void add_devices_in_pods(std::vector<RdmaDevice>& devices) {
  const std::size_t visible = devices.size();
  const std::string nodes = "/sys/class/infiniband_verbs/";
  for (const std::string& node : list_directory(nodes)) {
    const std::string name(trim(read_file(nodes + node + "/ibdev").value_or("")));
    if (name.empty() || contains(std::span(devices).first(visible), name, &RdmaDevice::name)) {
      continue;
    }
    const std::string path = follow_sysfs_link(nodes + node);
    const Function function = read_function(path);
    struct stat status{};
    if (!function.parent_path.empty() && list_directory(function.path + "/infiniband").empty() &&
        ::stat(path.c_str(), &status) == 0) {
      // Every move makes a new node. The high bit keeps its number apart from nldev's indices.
      const std::uint64_t generation = status.st_ino | std::uint64_t{1} << 62U;
      devices.push_back({name, generation, function, {true}, 0, path + "/ibdev"});
    }
  }
}

}  // namespace

void LinuxKernel::forget_devices() {
  interfaces_.clear();
  rdma_devices_.clear();
}

Result<> LinuxKernel::scan_interfaces(Inventory& inventory) {
  const Result<std::vector<LinkState>> states = links();
  if (!states) {
    return states.error();
  }
  found_pinned_.clear();
  std::map<int, Interface> hardware;
  for (const LinkState& state : *states) {
    const Link& link = state.link;
    if (state.is_pinned) {
      found_pinned_.insert(link.index);
    }
    if (!link.kind.empty()) {
      inventory.interfaces.push_back({.link = link});
      continue;
    }
    const auto known = interfaces_.find(link.index);
    Result<Interface> interface = known != interfaces_.end() ? known->second : read_interface(link);
    if (!interface) {
      inventory.unreadable[link.name] = interface.error().message;
      continue;
    }
    interface->link = link;
    inventory.interfaces.push_back(hardware[link.index] = *interface);
  }
  interfaces_ = std::move(hardware);
  return {};
}

Result<> LinuxKernel::scan_rdma_devices(Inventory& inventory) {
  const Result<std::vector<RdmaDeviceInfo>> listed = list_rdma_devices();
  if (!listed) {
    return listed.error();
  }
  std::multiset<std::string> functions_with_links;
  for (const Interface& interface : inventory.interfaces) {
    functions_with_links.insert(interface.function.path);
  }
  std::map<std::uint64_t, RdmaDevice> present;
  bool read_any_by_name = false;
  for (const RdmaDeviceInfo& info : *listed) {
    const auto known = rdma_devices_.find(info.index);
    read_any_by_name = read_any_by_name || known == rdma_devices_.end();
    Result<RdmaDevice> device =
        known != rdma_devices_.end() ? known->second : read_rdma_device(info);
    if (!device) {
      inventory.unreadable[info.name] = device.error().message;
      continue;
    }
    device->name = info.name;
    // Asking for a port costs hardware a firmware command, so only where sysfs cannot tell.
    const Function& function = device->function;
    const bool is_alone =
        function.parent_path.empty() && !functions_with_links.contains(function.path);
    device->link_index = function.path.empty() || is_alone ? link_behind(info, 1) : 0;
    const bool has_spare_port = !device->is_raw && device->roce_ports.size() == 2 &&
                                functions_with_links.count(function.path) == 1;
    device->second_link_index = has_spare_port ? link_behind(info, 2) : 0;
    device->has_no_interface = is_alone && !path_exists(function.path + "/net");
    present[info.index] = *device;
    inventory.rdma_devices.push_back(*device);
  }
  if (read_any_by_name && !names_are_unchanged(*listed)) {
    return moving_target();
  }
  rdma_devices_ = std::move(present);
  add_devices_in_pods(inventory.rdma_devices);
  return {};
}

Result<Inventory> LinuxKernel::inventory() {
  // What cannot be read is usually just being renamed or removed.
  for (int attempt = 1;; ++attempt) {
    Inventory inventory;
    const Result<> interfaces = scan_interfaces(inventory);
    const Result<> done = interfaces ? scan_rdma_devices(inventory) : interfaces;
    if ((done && inventory.unreadable.empty()) || attempt == kScanAttempts) {
      return done.with_value(std::move(inventory));
    }
  }
}

}  // namespace rdma_qos
