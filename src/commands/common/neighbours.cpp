#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "rdma_qos/commands/common/lldp.hpp"
#include "rdma_qos/kernel/lldp_socket.hpp"

namespace rdma_qos {
namespace {

constexpr unsigned kMostLldpFramesPerPort = 256;
constexpr std::size_t kMostLldpSenders = 8;

/// The names come last, so that the order of the frames never decides.
auto likeness_to_switch(const Announcement& heard) {
  return std::tuple(heard.is_decisive(), !heard.is_willing, heard.has_dcbx(),
                    heard.is_from_nearest_bridge, heard.max_frame_size.has_value(), heard.system,
                    heard.port);
}

/// Listens on one port until it has something to say about it.
class SwitchListener {
 public:
  SwitchListener(Kernel& kernel, const Link& link) : name_(link.name) {
    const Result<LinkState> state = kernel.link(link.index);
    if (!state) {
      give_up(state.error());
    } else if (!state->is_up || !state->has_carrier) {
      give_up(state->is_up ? "the port has no carrier" : "the port is down", "Bring the link up.");
    } else if (Result<LldpSocket> socket = LldpSocket::open(state->link.index)) {
      socket_ = std::move(*socket);
      neighbour_.mtu = state->mtu;
    } else {
      give_up(socket.error());
    }
  }

  bool is_listening() const { return socket_.has_value(); }
  int descriptor() const { return socket_ ? socket_->descriptor() : -1; }
  const Neighbour& neighbour() const { return neighbour_; }

  void take_frame() {
    const Result<std::vector<std::byte>> frame = socket_.value().receive();
    if (!frame) {
      give_up(frame.error());
    } else if (const std::optional<Announcement> heard = parse_lldp(*frame)) {
      if (neighbour_.senders.size() < kMostLldpSenders) {
        neighbour_.senders.insert(heard->system + " " + heard->port);
      }
      if (!neighbour_.heard ||
          likeness_to_switch(*heard) >= likeness_to_switch(*neighbour_.heard)) {
        neighbour_.heard = heard;
      }
      if (heard->is_decisive()) {
        socket_.reset();
      }
    } else if (++unusable_frames_ == kMostLldpFramesPerPort) {
      give_up(fmt::format("none of {} LLDP frames was usable", unusable_frames_),
              "Look at them: tcpdump -v -i " + name_ + " ether proto 0x88cc");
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
    neighbour_.silence = reason;
    neighbour_.fix = fix;
    socket_.reset();
  }

  std::string name_;
  std::optional<LldpSocket> socket_;
  unsigned unusable_frames_ = 0;
  Neighbour neighbour_;
};

Result<> take_frames(std::vector<SwitchListener>& listeners, Time deadline) {
  using std::chrono::milliseconds;
  while (std::ranges::any_of(listeners, &SwitchListener::is_listening) && Clock::now() < deadline) {
    std::vector<pollfd> waits = transformed(
        listeners, [](const SwitchListener& each) { return pollfd{each.descriptor(), POLLIN}; });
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

std::vector<Neighbour> listen_to_switches(Kernel& kernel, const std::vector<Link>& links,
                                          std::optional<std::chrono::seconds> timeout) {
  // Switches send LLDP every 30 s unless told otherwise.
  const Duration patience = timeout.value_or(std::chrono::seconds(35));
  std::vector<SwitchListener> listeners =
      transformed(links, [&](const Link& link) { return SwitchListener(kernel, link); });
  const Result<> listened = take_frames(listeners, Clock::now() + patience);
  for (SwitchListener& listener : listeners) {
    if (listener.is_listening() && listened) {
      listener.time_out(patience);
    } else if (listener.is_listening()) {
      listener.give_up(listened.error());
    }
  }
  return transformed(listeners, &SwitchListener::neighbour);
}

}  // namespace rdma_qos
