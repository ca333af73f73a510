#include "rdma_qos/host/nic.hpp"

#include "rdma_qos/base/text.hpp"

namespace rdma_qos {
namespace {

std::string device_path(const std::string& function_path, const std::string& kind,
                        const std::string& name) {
  return (function_path.empty() ? "/sys/devices/virtual" : function_path) + "/" + kind + "/" + name;
}

}  // namespace

std::string RdmaPort::sysfs_path() const {
  return device_path(function_path, "infiniband", device);
}

bool RdmaPort::still_has_name(Kernel& kernel) const {
  return is_in_pod() ? trim(kernel.read_file(name_file).value_or("")) == device
                     : kernel.exists(sysfs_path());
}

std::string Nic::name() const {
  if (link) {
    return link->name;
  }
  return rdma ? rdma->device : id;
}

bool Nic::still_has_names(Kernel& kernel) const {
  return (!link || kernel.still_has_name(*link)) && (!rdma || rdma->still_has_name(kernel));
}

std::string Nic::link_path() const {
  return device_path(function.path, "net", name());
}

}  // namespace rdma_qos
