#pragma once

namespace rdma_qos {

bool udev_is_running();
bool udev_is_busy();
/// Whether udev has run its rules for an interface, and finished the rename that they asked for.
bool udev_has_named(int link_index);

}  // namespace rdma_qos
