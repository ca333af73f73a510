#include "support/unit.hpp"

#include <systemd/sd-bus.h>

#include <memory>
#include <system_error>

namespace lab::unit {
namespace {

int checked_bus(int result) {
  if (result < 0) {
    throw std::system_error(-result, std::generic_category(), "asking systemd");
  }
  return result;
}

// The guest runs no message bus, so this talks to systemd directly, as systemctl does.
class Property {
 public:
  Property(const char* interface, const char* name, const char* type) {
    sd_bus* bus = nullptr;
    checked_bus(sd_bus_new(&bus));
    bus_.reset(bus);
    checked_bus(sd_bus_set_address(bus, "unix:path=/run/systemd/private"));
    checked_bus(sd_bus_start(bus));
    sd_bus_message* reply = nullptr;
    checked_bus(sd_bus_get_property(bus, "org.freedesktop.systemd1",
                                    "/org/freedesktop/systemd1/unit/rdma_2dqosd_2eservice",
                                    interface, name, nullptr, &reply, type));
    reply_.reset(reply);
  }

  template <typename T>
  T read(char type) {
    T value{};
    checked_bus(sd_bus_message_read_basic(reply_.get(), type, static_cast<void*>(&value)));
    return value;
  }

 private:
  std::unique_ptr<sd_bus, decltype(&sd_bus_close_unref)> bus_{nullptr, sd_bus_close_unref};
  std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)> reply_{nullptr,
                                                                          sd_bus_message_unref};
};

constexpr const char* kUnit = "org.freedesktop.systemd1.Unit";
constexpr const char* kService = "org.freedesktop.systemd1.Service";

}  // namespace

Outcome systemctl(const std::string& verb) {
  return run("systemctl " + verb + " rdma-qosd.service");
}

void start() {
  must("systemctl start rdma-qosd.service");
}

void start_without_waiting() {
  must("systemctl start --no-block rdma-qosd.service");
}

std::string active_state() {
  return Property(kUnit, "ActiveState", "s").read<const char*>('s');
}

std::string status_text() {
  return Property(kService, "StatusText", "s").read<const char*>('s');
}

pid_t main_pid() {
  return static_cast<pid_t>(Property(kService, "MainPID", "u").read<uint32_t>('u'));
}

}  // namespace lab::unit
