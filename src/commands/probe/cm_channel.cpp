#include "commands/probe/cm_channel.hpp"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace rdma_qos {

void make_nonblocking(int descriptor) {
  check_rdma(::fcntl(descriptor, F_SETFL, O_NONBLOCK), "fcntl");
}

CmChannel::CmChannel()
    : channel_(check_rdma(rdma_create_event_channel(),
                          "opening rdma_cm, which needs an RDMA device and the module rdma_ucm")) {
  make_nonblocking(channel_->fd);
}

CmId CmChannel::create_id() {
  rdma_cm_id* id = nullptr;
  check_rdma(rdma_create_id(channel_.get(), &id, nullptr, RDMA_PS_TCP), "rdma_create_id");
  return CmId(id);
}

bool wait_for_either(Time deadline, int one, int other) {
  std::array<pollfd, 2> watched{{{one, POLLIN, 0}, {other, POLLIN, 0}}};
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  if (left <= 0) {
    return false;
  }
  const int at_most = static_cast<int>(std::min<std::int64_t>(left, 60'000));
  if (::poll(watched.data(), watched.size(), at_most) < 0 && errno != EINTR) {
    check_rdma(-1, "poll");
  }
  return true;
}

std::optional<CmEvent> CmChannel::take() {
  rdma_cm_event* raw = nullptr;
  if (rdma_get_cm_event(channel_.get(), &raw) != 0) {
    check_rdma(errno == EAGAIN ? 0 : -1, "rdma_get_cm_event");
    return std::nullopt;
  }
  CmEvent event{.type = raw->event, .status = raw->status};
  // Declared second, since an identifier cannot be destroyed until its event is acknowledged.
  const Handle<rdma_cm_event, rdma_ack_cm_event> acknowledgement(raw);
  // The kernel also says this of a sound connection, when any namespace gets a neighbour entry with
  // its peer's address and its interface's index. Our own deadlines come long before rdma_cm's.
  if (raw->event == RDMA_CM_EVENT_UNREACHABLE) {
    return std::nullopt;
  }
  if (raw->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
    event.request.reset(raw->id);
  }
  if (const auto* data = static_cast<const std::uint8_t*>(raw->param.conn.private_data)) {
    event.private_data.assign(data, data + raw->param.conn.private_data_len);
  }
  return event;
}

std::optional<CmEvent> CmChannel::next(Time deadline) {
  while (wait_for_either(deadline, channel_->fd)) {
    if (std::optional<CmEvent> event = take()) {
      return event;
    }
  }
  return std::nullopt;
}

}  // namespace rdma_qos
