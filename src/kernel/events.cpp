#include <linux/rtnetlink.h>
#include <systemd/sd-device.h>

#include <filesystem>
#include <string>
#include <utility>

#include "kernel/messages.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {

void add_uevent(Bytes datagram, KernelEvents& events) {
  const std::string_view text(reinterpret_cast<const char*>(datagram.data()), datagram.size());
  std::map<std::string, std::string> fields;
  for (const std::string& field : split(text, std::string_view("\0", 1))) {
    fields[field.substr(0, field.find('='))] = field.substr(field.find('=') + 1);
  }
  if (fields["SUBSYSTEM"] == "infiniband" || fields["SUBSYSTEM"] == "infiniband_verbs") {
    const std::string function =
        std::filesystem::path("/sys" + fields["DEVPATH"]).parent_path().parent_path();
    const bool was_reset = fields["ACTION"] == "add" || fields["ACTION"] == "remove";
    (was_reset ? events.reset_functions : events.renamed_functions)
        .insert(function == "/sys/devices/virtual" ? "" : function);
  } else if (fields["DEVPATH"] == "/module/rdma_cm") {
    events.rdma_cm_reloaded = true;
  }
}

std::vector<int> LinuxKernel::subscribe() {
  // The kernel's own uevents, unlike udev's, are there in a container too.
  constexpr int kKernelUevents = 1;
  route_events_ =
      value_or_throw(NetlinkSocket::subscribe(NETLINK_ROUTE, {RTNLGRP_LINK, RTNLGRP_DCB}));
  uevents_ = value_or_throw(NetlinkSocket::subscribe(NETLINK_KOBJECT_UEVENT, {kKernelUevents}));
  set_filter(uevents_->descriptor(), uevent_filter());
  pause_events_ = value_or_throw(subscribe_to_pause());
  return {route_events_->descriptor(), uevents_->descriptor(), pause_events_->descriptor(),
          subscribe_to_udev()};
}

int LinuxKernel::subscribe_to_udev() {
  const auto on_device = [](sd_device_monitor* /*monitor*/, sd_device* device, void* paths) {
    const char* path = nullptr;
    sd_device_action_t action{};
    if (sd_device_get_syspath(device, &path) >= 0 && sd_device_get_action(device, &action) >= 0 &&
        action != SD_DEVICE_REMOVE) {
      static_cast<std::set<std::string>*>(paths)->insert(path);
    }
    return 0;
  };
  // The library hands over devices only through an event loop, so this is one for that alone.
  constexpr const char* kOperation = "listening to udev";
  sd_event* loop = nullptr;
  require(sd_event_new(&loop), kOperation);
  udev_loop_.reset(loop);
  sd_device_monitor* monitor = nullptr;
  require(sd_device_monitor_new(&monitor), kOperation);
  udev_monitor_.reset(monitor);
  require(sd_device_monitor_filter_add_match_subsystem_devtype(monitor, "infiniband", nullptr),
          kOperation);
  require(sd_device_monitor_attach_event(monitor, loop), kOperation);
  require(sd_device_monitor_start(monitor, on_device, &named_rdma_devices_), kOperation);
  return sd_event_get_fd(loop);
}

void LinuxKernel::listen_to(const OptionalEvents& wanted) {
  if (optional_events_ == wanted) {
    return;
  }
  optional_events_ = wanted;
  set_filter(route_events_.value().descriptor(), link_event_filter(wanted.virtual_links));
  for (const int group : {RTNLGRP_IPV4_IFADDR, RTNLGRP_IPV4_ROUTE, RTNLGRP_IPV4_RULE}) {
    route_events_.value().set_membership(group, wanted.routing);
  }
}

KernelEvents LinuxKernel::take_events() {
  KernelEvents events;
  const bool has_all_links = route_events_.value().drain([&](Bytes datagram) {
    for (const NetlinkMessage& message : messages_in(datagram)) {
      if (message.type == RTM_SETDCB || message.type == RTM_GETDCB) {
        events.dcb_interfaces.insert(decode_dcb_interface(message.payload));
      } else if (message.type != RTM_NEWLINK && message.type != RTM_DELLINK) {
        events.routing_changed = events.routing_changed || concerns_source_routing(message);
      } else if (std::optional<LinkState> state = decode_link(message.payload)) {
        (message.type == RTM_DELLINK ? events.removed_links : events.changed_links)
            .push_back(std::move(state->link));
      }
    }
  });
  const bool has_all_uevents =
      uevents_.value().drain([&](Bytes datagram) { add_uevent(datagram, events); });
  const bool has_all_pauses = pause_events_.value().drain([&](Bytes datagram) {
    for (const NetlinkMessage& message : messages_in(datagram)) {
      events.dcb_interfaces.insert(decode_pause_interface(message.payload));
    }
  });
  while (sd_event_run(udev_loop_.get(), 0) > 0) {
  }
  events.named_rdma_devices.swap(named_rdma_devices_);
  for (const Link& link : events.removed_links) {
    interfaces_.erase(link.index);
  }
  events.overrun = !has_all_links || !has_all_uevents || !has_all_pauses;
  if (events.overrun) {
    forget_devices();
  }
  return events;
}

bool LinuxKernel::udev_has_named(int link_index) {
  // A record and an empty queue settle it in two system calls, where the library makes dozens.
  const std::string id = "n" + std::to_string(link_index);
  if (path_exists("/run/udev/data/" + id) && !path_exists("/run/udev/queue")) {
    return true;
  }
  sd_device* device = nullptr;
  if (sd_device_new_from_device_id(&device, id.c_str()) < 0) {
    return false;
  }
  const Handle<sd_device, sd_device_unref> owner(device);
  const char* value = nullptr;
  return sd_device_get_is_initialized(device) > 0 &&
         sd_device_get_property_value(device, "ID_RENAMING", &value) < 0 &&
         sd_device_get_property_value(device, "ID_PROCESSING", &value) < 0;
}

}  // namespace rdma_qos
