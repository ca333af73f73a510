#include <algorithm>

#include <fmt/format.h>

#include "commands/list/ports.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/output/terminal.hpp"
#include "rdma_qos/profile/print.hpp"

namespace rdma_qos {
namespace {

/// The DSCPs that a switch maps to a priority that it pauses.
std::vector<unsigned> lossless_dscps(const Announcement& heard) {
  std::vector<unsigned> dscps;
  for (const AppEntry& entry : heard.applications) {
    if (entry.selector == AppEntry::Selector::kDscp &&
        heard.pfc.value_or(PrioritySet()).contains(Priority(entry.priority))) {
      dscps.push_back(entry.protocol);
    }
  }
  return dscps;
}

/// The port's own class, or else what the switch announces if that is one lossless priority, or
/// else the commonest choice.
Marking marking_for(const ListedPort& port) {
  const Marking tuned = port.tuned.value_or(Marking{});
  if (tuned.dscp || tuned.tos) {
    return tuned;
  }
  const Announcement heard = port.neighbour.value_or(Neighbour{}).heard.value_or(Announcement{});
  const std::vector<Priority> lossless = heard.pfc.value_or(PrioritySet()).members();
  const std::vector<unsigned> dscps = lossless_dscps(heard);
  const Priority priority =
      tuned.priority.value_or(lossless.size() == 1 ? lossless.front() : Priority(3));
  const std::optional<Dscp> announced = lossless == std::vector{priority} && !dscps.empty()
                                            ? Dscp::from(dscps.front())
                                            : std::nullopt;
  return {priority, announced ? announced : Dscp::from(priority.value() * 8 + 2)};
}

/// Leaves the ports that belong in the profile, and gives a comment on each other.
std::string leave_out_ports(std::vector<ListedPort>& ports) {
  const auto lacks_link = [](const ListedPort& port) {
    return port.link == "down" || port.link == "no carrier";
  };
  const bool has_choice = std::ranges::any_of(
      ports, [&](const ListedPort& port) { return !lacks_link(port) && !port.has_default_route; });
  std::string comments;
  std::erase_if(ports, [&](const ListedPort& port) {
    const bool stays = !lacks_link(port) && !(has_choice && port.has_default_route);
    const char* const fault = port.link == "down" ? "is set down" : "has no carrier";
    if (!stays || port.has_default_route) {
      comments += fmt::format("# {} {}: it {}.\n", printable(port.name),
                              stays ? "is the only choice, but take care" : "is left out",
                              lacks_link(port) ? fault : "has the default route");
    }
    return !stays;
  });
  return comments;
}

std::string starting_profile(std::vector<ListedPort> ports) {
  std::string comments = leave_out_ports(ports);
  const auto serves_gpu = [](const ListedPort& port) {
    return port.gpu && port.gpu->shares != "NUMA node";
  };
  const char* const others = std::ranges::any_of(ports, serves_gpu) ? "storage" : "roce";
  // A port that is not tuned joins the first group of its kind, so the tuned ones go first.
  std::stable_partition(ports.begin(), ports.end(),
                        [](const ListedPort& port) { return port.tuned.has_value(); });
  Profile profile;
  for (const ListedPort& port : ports) {
    const std::string kind = serves_gpu(port) ? "gpu" : others;
    const Marking marking = marking_for(port);
    auto group = std::ranges::find_if(profile.groups, [&](const Group& known) {
      return known.name.starts_with(kind) && (!port.tuned || known.rdma.value == marking);
    });
    if (group == profile.groups.end()) {
      const bool is_taken = contains(profile.groups, kind, &Group::name);
      group = profile.groups.insert(
          group, {.name = is_taken ? fmt::format("{}{}", kind, profile.groups.size() + 1) : kind,
                  .rdma = {marking}});
      if (port.tuned) {
        comments += fmt::format(
            "# Group {} keeps the {} of {}{}. As root, --capture shows all its settings.\n",
            group->name, port.tuned == marking ? "class" : "priority", printable(port.name),
            port.tuned == marking ? "" : ", and guesses the DSCP");
      }
    }
    group->nics.push_back({Selector::Kind::kName, port.name});
    group->expect_nics = static_cast<unsigned>(group->nics.size());
  }
  return comments + profile_as_short_yaml(profile);
}

template <typename Describe>
std::string table_of(const std::vector<ListedPort>& ports, const std::string& titles,
                     Describe describe) {
  std::vector<std::vector<Cell>> rows{transformed(
      split(titles, " "), [](const std::string& title) { return Cell{title, Ink::kBold}; })};
  for (const ListedPort& port : ports) {
    const std::vector<std::string> texts = describe(port);
    rows.push_back(transformed(
        texts, [](const std::string& text) { return Cell{text.empty() ? "-" : text}; }));
  }
  return format_table(std::move(rows), Pen::for_stdout()) + "\n";
}

std::vector<std::string> describe_neighbour(const ListedPort& port) {
  const std::optional<Announcement>& heard = port.neighbour.value().heard;
  if (!heard) {
    return {port.name, port.neighbour.value().silence, "", "", "", ""};
  }
  return {port.name,
          heard->system,
          heard->port,
          heard->pfc ? to_string(*heard->pfc) : "",
          join(lossless_dscps(*heard), ","),
          heard->max_frame_size ? std::to_string(*heard->max_frame_size) : ""};
}

Json neighbour_as_json(const Neighbour& neighbour) {
  if (!neighbour.heard) {
    return {{"heard", false}, {"reason", neighbour.silence}};
  }
  const Announcement& heard = *neighbour.heard;
  return {{"heard", true},
          {"system", heard.system},
          {"port", heard.port},
          {"pfc", json_or_null(heard.pfc)},
          {"lossless_dscps", lossless_dscps(heard)},
          {"traffic_classes", json_or_null(heard.classes)},
          {"max_frame_size", heard.max_frame_size ? Json(*heard.max_frame_size) : Json()}};
}

}  // namespace

std::string port_list_text(const std::vector<ListedPort>& ports) {
  using Texts = std::vector<std::string>;
  if (ports.empty()) {
    return "This host has no RoCE port. Is its RDMA driver loaded? rdma link lists the devices.\n";
  }
  return table_of(ports, "NIC RDMA PCI MODEL DRIVER FIRMWARE",
                  [](const ListedPort& port) {
                    return Texts{port.name,  port.rdma_device, port.pci,
                                 port.model, port.driver,      port.firmware};
                  }) +
         table_of(ports, "NIC LINK SPEED NUMA GPU ADDRESSES",
                  [](const ListedPort& port) {
                    return Texts{port.name,
                                 port.link,
                                 port.speed == Rate{} ? "" : to_string(port.speed),
                                 port.numa_node ? std::to_string(*port.numa_node) : "",
                                 port.gpu ? port.gpu->pci + ", same " + port.gpu->shares : "",
                                 join(port.addresses, " ")};
                  }) +
         (ports.front().neighbour
              ? table_of(ports, "NIC SWITCH PORT PFC LOSSLESS-DSCP FRAME", describe_neighbour)
              : "") +
         "# To start /etc/rdma-qos.yaml with. The switches must use the same priority and DSCP.\n" +
         starting_profile(ports);
}

Json port_list_as_json(const std::vector<ListedPort>& ports) {
  const auto port_as_json = [](const ListedPort& port) {
    return Json{
        {"name", port.name},
        {"rdma_device", port.rdma_device},
        {"pci", text_or_null(port.pci)},
        {"model", text_or_null(port.model)},
        {"driver", text_or_null(port.driver)},
        {"firmware_version", text_or_null(port.firmware)},
        {"link", text_or_null(port.link)},
        {"speed_mbps", port.speed == Rate{} ? Json() : Json(port.speed.kilobits_per_second / 1000)},
        {"addresses", port.addresses},
        {"numa_node", port.numa_node ? Json(*port.numa_node) : Json()},
        {"gpu", port.gpu ? Json{{"pci", port.gpu->pci}, {"shares", port.gpu->shares}} : Json()},
        {"switch", port.neighbour ? neighbour_as_json(*port.neighbour) : Json()}};
  };
  return {{"schema", 1},
          {"ports", transformed(ports, port_as_json)},
          {"starting_profile", starting_profile(ports)}};
}

}  // namespace rdma_qos
