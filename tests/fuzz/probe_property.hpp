#pragma once

#include <algorithm>

#include "commands/probe/peers.hpp"
#include "commands/probe/wire.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

/// What must hold for any bytes at all, as a peer's message and as a peers file: a message packs to
/// what it was read from, and all that is said of either is printable.
inline bool is_safe_probe_input(wire::View bytes) {
  Meeting meeting;
  const auto hosts = parse_peers(std::string(bytes.begin(), bytes.end()), "peers");
  if (hosts) {
    meeting = {.peer = hosts->front().name, .error = "timed out"};
  }
  if (const std::optional<wire::Message> message = wire::decode(bytes)) {
    const wire::Packed again = wire::encode(*message);
    const std::optional<wire::Message> reread = wire::decode(again);
    if (!reread || wire::encode(*reread) != again || again.size() > wire::kLongestMessage) {
      return false;
    }
    if (const auto* summary = std::get_if<wire::Summary>(&*message)) {
      meeting.inbound = {"a", "b", summary->end, summary->end, summary->timing, summary->survey};
    } else if (const auto* congestion = std::get_if<Congestion>(&*message)) {
      meeting.outbound_load = {*congestion, {}};
    } else if (const auto* load = std::get_if<Load>(&*message)) {
      meeting.inbound_load = {{{*load}}, *load};
    }
  }
  const std::vector<PortProbe> ports{{.meetings = {meeting}}};
  return Json::accept(json_text(rack_as_json(ports))) &&
         std::ranges::all_of(split(rack_text(ports, Pen(false), true), "\n"),
                             [](const std::string& line) { return printable(line) == line; });
}

}  // namespace rdma_qos
