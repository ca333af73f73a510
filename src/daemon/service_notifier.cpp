#include "daemon/service_notifier.hpp"

#include <systemd/sd-daemon.h>

#include <utility>

#include <fmt/format.h>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

void ServiceNotifier::status(const std::string& line) {
  if (line != status_) {
    status_ = line;
    sd_notify(0, ("STATUS=" + printable(line)).c_str());
  }
}

void ServiceNotifier::ready() {
  is_ready_ = true;
  sd_notify(0, "READY=1");
}

void ServiceNotifier::reloading() {
  // Before the first READY=1, systemd is still waiting for the start.
  if (std::exchange(is_ready_, false)) {
    const auto now =
        std::chrono::duration_cast<std::chrono::microseconds>(Clock::now().time_since_epoch());
    sd_notify(0, fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()).c_str());
  }
}

void ServiceNotifier::stopping() {
  sd_notify(0, "STOPPING=1");
}

}  // namespace rdma_qos
