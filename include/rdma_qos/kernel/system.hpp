#pragma once

#include <string_view>

namespace rdma_qos {

/// Whether lockdown, which Secure Boot usually turns on, closes debugfs even to root.
bool kernel_is_locked_down();
bool module_is_loaded(std::string_view name);
/// By the name in /proc/PID/comm.
bool process_is_running(std::string_view name);
bool unit_is_active(std::string_view name);

}  // namespace rdma_qos
