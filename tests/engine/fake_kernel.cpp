#include "fake_kernel.hpp"

#include <gtest/gtest.h>

#include "rdma_qos/base/clock.hpp"
#include "rdma_qos/base/result.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/inventory.hpp"
#include "rdma_qos/model/action.hpp"
#include "rdma_qos/model/value.hpp"

namespace rdma_qos {

FakePort& FakeKernel::plug(const std::string& name, const std::string& driver, const FakePort* pf) {
  const std::string pci = fmt::format("0000:{:02x}:00.0", ports_.size() + 1);
  FakePort& port = ports_.emplace_back();
  port.state = {.link = {.name = name, .is_ethernet = true},
                .is_up = true,
                .has_carrier = true,
                .mtu = 1500,
                .max_mtu = 9978};
  port.function = {.path = "/sys/devices/" + pci,
                   .pci = pci,
                   .driver = driver,
                   .parent_path = pf != nullptr ? pf->function.path : ""};
  port.rdma = {.name = "rdma_" + name, .function = port.function, .roce_ports = {true}};
  reload_driver(port);
  return port;
}

void FakeKernel::unplug(const FakePort& port) {
  events.removed_links.push_back(port.state.link);
  ports_.remove_if([&](const FakePort& other) { return &other == &port; });
}

void FakeKernel::reload_driver(FakePort& port) {
  if (port.state.link.index != 0) {
    events.removed_links.push_back(port.state.link);
  }
  port.state.link.index = ++last_index_;
  port.rdma.generation = static_cast<std::uint64_t>(last_index_);
  forget(port);
  reset_rdma_device(port);
  events.changed_links.push_back(port.state.link);
}

void FakeKernel::forget(FakePort& port) {
  port.dcb = {.pfc = Pfc{.capability = 8, .delay = 7},
              .ets = Ets{},
              .max_rates = MaxRates{},
              .buffers = BufferLayout{.bytes = {262'144}, .total_bytes = 1'048'576},
              .dcbx = DcbxMode{DcbxMode::kHost | DcbxMode::kIeee}};
  port.pause = {true, true};
}

void FakeKernel::reset_rdma_device(const FakePort& port) {
  files[port.cm_file("default_roce_tos")] = "0";
  files[port.cm_file("default_roce_mode")] = "RoCE v2";
  files[port.function.path + "/infiniband/" + port.rdma.name + "/node_type"] = "1: CA";
  if (port.function.driver == "mlx5_core") {
    add_vendor_files(port);
  }
  events.reset_functions.insert(port.function.path);
}

void FakeKernel::add_vendor_files(const FakePort& port) {
  files[port.override_file()] = "";
  files[port.ecn_directory() + "/roce_np/cnp_dscp"] = "10";
  files[port.ecn_directory() + "/roce_np/cnp_802p_prio"] = "1";
  files[port.ecn_directory() + "/roce_rp/rpg_ai_rate"] = "5";
  for (const Priority priority : Priority::all()) {
    for (const char* role : {"np", "rp"}) {
      files[fmt::format("{}/roce_{}/enable/{}", port.ecn_directory(), role, priority.value())] =
          "0";
    }
  }
}

void FakeKernel::set_udev(bool is_at_work) {
  files["/run/udev/control"] = "";
  files["/run/systemd/units/invocation:systemd-udevd.service"] = "";
  files.erase("/run/udev/queue");
  if (is_at_work) {
    files["/run/udev/queue"] = "";
  }
}

void FakeKernel::remove_files(const std::string& prefix) {
  std::erase_if(files, [&](const auto& file) { return file.first.starts_with(prefix); });
}

void FakeKernel::make_bond(const std::string& name, const std::vector<FakePort*>& members) {
  bonds_.push_back({.index = ++last_index_, .name = name, .is_ethernet = true, .kind = "bond"});
  events.changed_links.push_back(bonds_.back());
  for (FakePort* port : members) {
    port->state.link.master = last_index_;
  }
}

void FakeKernel::make_lag(const std::string& name, FakePort& first, FakePort& second) {
  make_bond(name, {&first, &second});
  second.has_rdma = false;
  first.rdma.name = "mlx5_bond_0";
  reload_driver(first);
}

void FakeKernel::set_carrier(FakePort& port, bool has_carrier) {
  port.state.has_carrier = has_carrier;
  ++port.state.carrier_changes;
  events.changed_links.push_back(port.state.link);
}

void FakeKernel::bounce(FakePort& port) {
  port.bounces.push_back(now_);
  if (port.state.has_carrier) {
    set_carrier(port, false);
    carrier_returns.emplace(now_ + kBounce, &port);
  }
}

void FakeKernel::set_pfc(FakePort& port, Pfc pfc) {
  if (std::exchange(port.dcb.pfc.value(), pfc).enabled != pfc.enabled) {
    bounce(port);
  }
  events.dcb_interfaces.insert(port.state.link.name);
}

bool FakeKernel::has_events() const {
  return !events.changed_links.empty() || !events.removed_links.empty() ||
         !events.dcb_interfaces.empty() || !events.reset_functions.empty() ||
         !events.renamed_functions.empty() || events.rdma_cm_reloaded || events.overrun ||
         !events.named_rdma_devices.empty();
}

void FakeKernel::wait_until(Time time) {
  if (!has_events()) {
    sleep(std::min(time, carrier_returns.empty() ? time : carrier_returns.begin()->first) - now_);
  }
}

void FakeKernel::sleep(Duration duration) {
  now_ += std::max(duration, Duration());
  while (!carrier_returns.empty() && carrier_returns.begin()->first <= now_) {
    set_carrier(*carrier_returns.extract(carrier_returns.begin()).mapped(), true);
  }
}

Result<std::string> FakeKernel::read_file(const std::string& path) {
  on_file_read(path);
  const auto found = files.find(path);
  if (found == files.end() || found->second == kEmptySlot) {
    return system_error(found == files.end() ? ENOENT : EINVAL, path);
  }
  return found->second;
}

Result<> FakeKernel::look_up(const std::string& path) {
  const auto below = files.lower_bound(path + "/");
  const bool is_there =
      files.contains(path) || (below != files.end() && below->first.starts_with(path + "/"));
  return is_there ? Result<>() : system_error(ENOENT, path);
}

std::vector<std::string> FakeKernel::list_directory(const std::string& path) {
  std::set<std::string> names;
  for (auto file = files.lower_bound(path + "/");
       file != files.end() && file->first.starts_with(path + "/"); ++file) {
    names.insert(split(file->first.substr(path.size()), "/").front());
  }
  return {names.begin(), names.end()};
}

Result<Inventory> FakeKernel::inventory() {
  ++scans;
  on_scan();
  if (scan_error) {
    return *scan_error;
  }
  Inventory inventory{transformed(bonds_, [](const Link& bond) { return Interface{bond}; })};
  for (const FakePort& port : ports_) {
    if (!port.is_in_sysfs) {
      inventory.unreadable[port.state.link.name] = "Input/output error";
      continue;
    }
    if (port.has_link) {
      inventory.interfaces.push_back({port.state.link, port.function});
    }
    if (port.has_rdma) {
      inventory.rdma_devices.push_back(port.rdma);
    }
  }
  return inventory;
}

FakePort* FakeKernel::port_at(int index) {
  const auto found =
      std::ranges::find(ports_, index, [](const FakePort& port) { return port.state.link.index; });
  return found != ports_.end() ? &*found : nullptr;
}

Result<LinkState> FakeKernel::link(int index) {
  const FakePort* const port = port_at(index);
  return port != nullptr ? Result<LinkState>(port->state) : system_error(ENODEV, "link");
}

bool FakeKernel::still_has_name(const Link& link) {
  const FakePort* const port = port_at(link.index);
  return port != nullptr && port->state.link.name == link.name;
}

Result<FirmwareAnswers> FakeKernel::query_firmware(const Function& function,
                                                   const std::vector<FirmwareQuery>& queries) {
  const FakePort& port = *std::ranges::find(ports_, function, &FakePort::function);
  if (!port.firmware_map) {
    return system_error(ENODEV, "fwctl");
  }
  FirmwareAnswers answers;
  for (const auto& [request, size] : queries) {
    std::vector<std::uint8_t>& answer = answers.emplace_back(size);
    const int opcode = request.at(0) << 8 | request.at(1);
    if (opcode == 0x822) {
      answer.at(12) = port.firmware_ecn.contains(Priority(request.at(11) / 16U)) ? 0x80 : 0;
    } else if (opcode == 0x824) {
      answer.at(42) = 48;
      answer.at(43) = 6;
    } else if (opcode != 0x805 || request.at(7) != 1) {
      ADD_FAILURE() << "a command that is no read went to the firmware";
    } else if (request.at(11) == 0x02) {
      answer.at(23) = *port.firmware_map == DscpMap{} ? 1 : 2;
    } else {
      for (std::size_t dscp = 0; dscp < 64; ++dscp) {
        answer.at(21 + 2 * dscp) =
            static_cast<std::uint8_t>((*port.firmware_map)[dscp].value_or(Priority(0)).value());
      }
    }
  }
  return answers;
}

Result<> FakeKernel::perform(const Action& action, const Link& link, const Operation& check_names) {
  if (const auto hook = std::exchange(before_write, nullptr)) {
    hook();
  }
  if (Result<> current = check_names(); !current) {
    return current;
  }
  FakePort host;
  FakePort& port = link.index == 0 ? host : *port_at(link.index);
  sleep(port.command_time);
  ++port.writes;
  if (port.refuses && port.refuses(action)) {
    after_write(action);
    return system_error(EIO, "the driver refused");
  }
  if (!port.ignores || !port.ignores(action)) {
    // ice resets the port for each DCB change, and bnxt its rings for new classes.
    const bool is_of_table =
        std::holds_alternative<AddApps>(action) || std::holds_alternative<DeleteApps>(action);
    const bool is_of_classes = std::holds_alternative<SetEts>(action);
    if (port.function.driver == "ice" ? is_of_table || is_of_classes
                                      : port.function.driver == "bnxt_en" && is_of_classes) {
      bounce(port);
    }
    store(action, port);
  } else if (std::holds_alternative<SetPfc>(action)) {
    bounce(port);
  }
  after_write(action);
  return {};
}

void FakeKernel::store(const Action& action, FakePort& port) {
  std::vector<AppEntry>& apps = port.dcb.apps;
  const Overloaded keep{
      [&](const SetPfc& set) { set_pfc(port, set.value); },
      [&](const AddApps& add) {
        for (const AppEntry& entry : add.entries) {
          // As mlx5 does, which skips what it has listed, and switches trust at the first entry.
          if (port.firmware_map && !contains(apps, entry) &&
              (apps.empty() || *port.firmware_map != DscpMap{})) {
            (*port.firmware_map)[entry.protocol] = Priority(entry.priority);
          }
          std::erase_if(apps, [&](const AppEntry& old) {
            return old.selector == entry.selector && old.protocol == entry.protocol;
          });
          apps.insert(apps.begin(), entry);
        }
      },
      [&](const DeleteApps& remove) {
        std::erase_if(apps, [&](const AppEntry& entry) { return contains(remove.entries, entry); });
        if (port.firmware_map && apps.empty()) {
          port.firmware_map.emplace();
        }
      },
      [&](const SetEts& set) { port.dcb.ets = set.value; },
      [&](const SetMaxRates& set) { port.dcb.max_rates = set.value; },
      [&](const SetBuffers& set) { port.dcb.buffers = set.value; },
      [&](const SetDcbx& set) { port.dcb.dcbx = set.value; },
      [&](const SetGlobalPause& set) { port.pause = set.value; },
      [&](const SetStormTimeout& set) { port.storm_timeout = set.value; },
      [&](const SetMtu& set) { port_at(set.link_index)->state.mtu = set.mtu; },
      [&](const WriteFiles& set) {
        for (const FileWrite& write : set.writes) {
          files.at(write.path) = write.text;
        }
      },
      [](const auto&) { throw std::logic_error("the fake kernel has no routing and no VLAN"); }};
  std::visit(keep, action);
}

}  // namespace rdma_qos
