#include "rdma_qos/kernel/system.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <string>

#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

bool kernel_is_locked_down() {
  const Result<std::string> modes = read_file("/sys/kernel/security/lockdown");
  return modes && modes->find("[none]") == std::string::npos;
}

bool module_is_loaded(std::string_view name) {
  return path_exists("/sys/module/" + std::string(name));
}

bool process_is_running(std::string_view name) {
  const std::vector<std::string> entries = list_directory("/proc");
  return std::any_of(entries.begin(), entries.end(), [&](const std::string& entry) {
    if (!parse_unsigned(entry)) {
      return false;
    }
    const Result<std::string> command = read_file("/proc/" + entry + "/comm");
    return command && trim(*command) == name;
  });
}

bool unit_is_active(std::string_view name) {
  // systemd keeps a dangling link here for as long as the unit runs.
  struct stat ignored {};
  return ::lstat(("/run/systemd/units/invocation:" + std::string(name)).c_str(), &ignored) == 0;
}

}  // namespace rdma_qos
