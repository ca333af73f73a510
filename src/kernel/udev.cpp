#include "rdma_qos/kernel/udev.hpp"

#include <systemd/sd-device.h>

#include <memory>
#include <string>

#include "rdma_qos/base/files.hpp"

namespace rdma_qos {

bool udev_is_running() {
  return path_exists("/run/udev/control");
}

bool udev_is_busy() {
  return path_exists("/run/udev/queue");
}

bool udev_has_named(int link_index) {
  // A record and an empty queue settle it in two system calls, where the library makes dozens.
  const std::string id = "n" + std::to_string(link_index);
  if (path_exists("/run/udev/data/" + id) && !udev_is_busy()) {
    return true;
  }
  sd_device* device = nullptr;
  if (sd_device_new_from_device_id(&device, id.c_str()) < 0) {
    return false;
  }
  const std::unique_ptr<sd_device, decltype(&sd_device_unref)> owner(device, &sd_device_unref);
  const char* value = nullptr;
  return sd_device_get_is_initialized(device) > 0 &&
         sd_device_get_property_value(device, "ID_RENAMING", &value) < 0 &&
         sd_device_get_property_value(device, "ID_PROCESSING", &value) < 0;
}

}  // namespace rdma_qos
