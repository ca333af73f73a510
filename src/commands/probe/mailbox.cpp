#include "commands/probe/mailbox.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

/// Longer than a round trip in a data centre, so that no wake-up is timed with it.
constexpr Duration kSpinTime = std::chrono::microseconds(100);

}  // namespace

// The buffer has the slots to receive into, those to send from, padding to send, and room for the
// padding that arrives.
Mailbox::Mailbox(ibv_context* device, unsigned depth, std::size_t slot_size)
    : depth_(depth),
      slot_size_(slot_size),
      buffer_(2 * (depth * slot_size + wire::kDataSize)),
      domain_(check_rdma(ibv_alloc_pd(device), "ibv_alloc_pd")),
      region_(check_rdma(
          ibv_reg_mr(domain_.get(), buffer_.data(), buffer_.size(), int{IBV_ACCESS_LOCAL_WRITE}),
          "registering the test buffer")),
      notifications_(check_rdma(ibv_create_comp_channel(device), "ibv_create_comp_channel")),
      completions_(check_rdma(
          ibv_create_cq(device, static_cast<int>(2 * depth), nullptr, notifications_.get(), 0),
          "ibv_create_cq")) {
  make_nonblocking(notifications_->fd);
}

ibv_qp_init_attr Mailbox::attributes(ibv_qp_type type, unsigned sends, unsigned receives) const {
  return {
      .send_cq = completions_.get(),
      .recv_cq = completions_.get(),
      .cap = {.max_send_wr = sends, .max_recv_wr = receives, .max_send_sge = 2, .max_recv_sge = 2},
      .qp_type = type,
      .sq_sig_all = 1};
}

ibv_sge Mailbox::piece(const std::uint8_t* start, std::size_t size) const {
  return {reinterpret_cast<std::uintptr_t>(start), static_cast<std::uint32_t>(size), region_->lkey};
}

void Mailbox::receive_from(ibv_qp* queue_pair) {
  receiver_ = queue_pair;
  for (std::size_t index = 0; index < depth_; ++index) {
    post_receive(index);
  }
}

void Mailbox::post_receive(std::size_t index) {
  std::array pieces{piece(slot(index), slot_size_),
                    piece(slot(std::size_t{2} * depth_) + wire::kDataSize, wire::kDataSize)};
  ibv_recv_wr request{.wr_id = index, .sg_list = pieces.data(), .num_sge = 2};
  ibv_recv_wr* refused = nullptr;
  check_rdma(ibv_post_recv(receiver_, &request, &refused), "ibv_post_recv");
}

void Mailbox::send(ibv_qp* queue_pair, wire::View start, std::size_t size, ibv_send_wr request) {
  request.wr_id = depth_ + sent_++ % depth_;
  std::ranges::copy(start, slot(request.wr_id));
  std::array pieces{piece(slot(request.wr_id), start.size()),
                    piece(slot(std::size_t{2} * depth_), size - start.size())};
  request.sg_list = pieces.data();
  request.num_sge = size > start.size() ? 2 : 1;
  request.opcode = IBV_WR_SEND;
  ibv_send_wr* refused = nullptr;
  check_rdma(ibv_post_send(queue_pair, &request, &refused), "ibv_post_send");
  ++unsent_;
}

bool Mailbox::poll() {
  ibv_wc done{};
  const int count = ibv_poll_cq(completions_.get(), 1, &done);
  if (done.status != IBV_WC_SUCCESS && expects_failed_sends) {
    return true;
  }
  if (count < 0 || done.status != IBV_WC_SUCCESS) {
    throw RemoteFailure(
        fmt::format("the connection broke: {}",
                    count < 0 ? "ibv_poll_cq failed" : ibv_wc_status_str(done.status)));
  }
  if (count > 0 && done.wr_id >= depth_) {
    --unsent_;
  } else if (count > 0) {
    inbox.emplace_back(slot(done.wr_id),
                       slot(done.wr_id) + std::min<std::size_t>(done.byte_len, slot_size_));
    post_receive(done.wr_id);
  }
  return count > 0;
}

bool Mailbox::await(Time deadline, int other) {
  for (const Time end = Clock::now() + kSpinTime; Clock::now() < end;) {
    if (poll()) {
      return true;
    }
  }
  check_rdma(ibv_req_notify_cq(completions_.get(), 0), "ibv_req_notify_cq");
  // What completed before the request raises no notification.
  if (poll()) {
    return true;
  }
  wait_for_either(deadline, notifications_->fd, other);
  ibv_cq* queue = nullptr;
  void* context = nullptr;
  if (ibv_get_cq_event(notifications_.get(), &queue, &context) == 0) {
    ibv_ack_cq_events(queue, 1);
  }
  return poll();
}

}  // namespace rdma_qos
