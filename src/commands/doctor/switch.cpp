#include <poll.h>

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

#include "commands/doctor/checks.hpp"
#include "commands/doctor/lldp.hpp"
#include "rdma_qos/kernel/lldp_socket.hpp"

namespace rdma_qos {
namespace {

constexpr unsigned kMostLldpFramesPerPort = 256;

Finding switch_not_heard(const std::string& port, const std::string& reason,
                         const std::string& fix) {
  return {.level = Finding::Level::kUnknown,
          .check = "switch_heard",
          .subject = port,
          .seen = "could not tell what the switch does: " + reason,
          .why = "Traffic is lossless only if the switch port agrees with this host.",
          .fix = fix};
}

/// Listens on one port until it has something to say about it.
class SwitchListener {
 public:
  SwitchListener(const Member& member, const CheckContext& host) : member_(&member) {
    const Result<LinkState> state = host.kernel.link(member.nic.link->index);
    if (!state) {
      give_up(state.error());
    } else if (!state->is_up || !state->has_carrier) {
      give_up(state->is_up ? "the port has no carrier" : "the port is down", "Bring the link up.");
    } else if (Result<LldpSocket> socket = LldpSocket::open(state->link.index)) {
      socket_ = std::move(*socket);
      mtu_ = state->mtu;
    } else {
      give_up(socket.error());
    }
  }

  bool is_listening() const { return socket_.has_value(); }
  int descriptor() const { return socket_ ? socket_->descriptor() : -1; }
  const FindingList& findings() const { return findings_; }

  void take_frame() {
    const Result<std::vector<std::byte>> frame = socket_->receive();
    if (!frame) {
      give_up(frame.error());
    } else if (const std::optional<Announcement> heard = parse_lldp(*frame)) {
      findings_ = compare_with_switch(member_->nic.name(), member_->desired, mtu_, *heard);
      // A switch that uses several addresses has DCBX at only one.
      if (heard->is_from_nearest_bridge) {
        socket_.reset();
      }
    } else if (++unusable_frames_ == kMostLldpFramesPerPort) {
      give_up(fmt::format("none of {} LLDP frames was usable", unusable_frames_),
              "Look at them: tcpdump -v -i " + member_->nic.name() + " ether proto 0x88cc");
    }
  }

  void time_out(Duration timeout) {
    give_up(fmt::format("no {}LLDP frame in {}", unusable_frames_ > 0 ? "usable " : "",
                        roughly(timeout)),
            "Turn LLDP on at the switch port, or listen longer with --timeout. An LLDP agent in "
            "the NIC's firmware can keep the frames to itself.");
  }

  void give_up(const Error& error) {
    const bool needs_privilege = error.code == EPERM || error.code == EACCES;
    give_up(error.message, needs_privilege ? "Run as root, or with CAP_NET_RAW." : "Try again.");
  }

 private:
  void give_up(const std::string& reason, const std::string& fix) {
    if (findings_.empty()) {
      findings_ = {switch_not_heard(member_->nic.name(), reason, fix)};
    }
    socket_.reset();
  }

  const Member* member_;
  std::optional<LldpSocket> socket_;
  unsigned mtu_ = 0;
  unsigned unusable_frames_ = 0;
  FindingList findings_;
};

Result<> listen_to_switches(std::vector<SwitchListener>& listeners, Time deadline) {
  using std::chrono::milliseconds;
  while (std::ranges::any_of(listeners, &SwitchListener::is_listening) && Clock::now() < deadline) {
    std::vector<pollfd> waits = transformed(listeners, [](const SwitchListener& each) {
      return pollfd{each.descriptor(), POLLIN};
    });
    const milliseconds wait = std::clamp(std::chrono::ceil<milliseconds>(deadline - Clock::now()),
                                         milliseconds(0), milliseconds(60'000));
    if (::poll(waits.data(), waits.size(), static_cast<int>(wait.count())) < 0 && errno != EINTR) {
      return system_error(errno, "waiting for LLDP");
    }
    for (std::size_t i = 0; i < waits.size(); ++i) {
      if (waits[i].revents != 0) {
        listeners[i].take_frame();
      }
    }
  }
  return {};
}

}  // namespace

FindingList check_switch(const CheckContext& host, Duration timeout) {
  std::vector<SwitchListener> listeners;
  for (const Member& member : host.assignment.members) {
    // LLDP ends at the physical port, so a VF hears none.
    if (member.is_managed() && member.nic.link && !member.nic.is_vf()) {
      listeners.emplace_back(member, host);
    }
  }
  if (listeners.empty()) {
    return {switch_not_heard("", "no physical port is managed",
                             "Run this where the physical ports are, with them in a group.")};
  }
  const Result<> listened = listen_to_switches(listeners, Clock::now() + timeout);
  FindingList findings;
  for (SwitchListener& listener : listeners) {
    if (listener.is_listening() && listened) {
      listener.time_out(timeout);
    } else if (listener.is_listening()) {
      listener.give_up(listened.error());
    }
    append(findings, listener.findings());
  }
  return findings;
}

}  // namespace rdma_qos
