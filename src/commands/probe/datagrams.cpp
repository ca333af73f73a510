#include "commands/probe/datagrams.hpp"

#include <random>

namespace rdma_qos {
namespace {

constexpr std::size_t kIpHeaderRoom = sizeof(ibv_grh);
constexpr std::size_t kDatagramSlot = kIpHeaderRoom + 16;
constexpr std::uint32_t kLargestFlowLabel = 0xfffff;
/// The question about a volley can overtake it on another path.
constexpr Duration kWaitForVolley = std::chrono::milliseconds(10);
constexpr Duration kWaitForFirstSend = std::chrono::seconds(1);
constexpr Duration kWaitForStragglers = std::chrono::milliseconds(250);

QueuePair datagram_queue_pair(const Mailbox& mailbox, std::uint8_t port, unsigned sends,
                              unsigned receives, std::uint32_t key) {
  ibv_qp_init_attr shape = mailbox.attributes(IBV_QPT_UD, sends, receives);
  QueuePair made(
      check_rdma(ibv_create_qp(mailbox.domain(), &shape), "making a datagram queue pair"));
  for (const auto& [state, fields] :
       {std::pair{IBV_QPS_INIT, IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY},
        std::pair{IBV_QPS_RTR, 0}, std::pair{IBV_QPS_RTS, int{IBV_QP_SQ_PSN}}}) {
    ibv_qp_attr attributes{.qp_state = state, .qkey = key, .port_num = port};
    check_rdma(ibv_modify_qp(made.get(), &attributes, IBV_QP_STATE | fields), "ibv_modify_qp");
  }
  return made;
}

wire::Arrivals gather_volley(Connection& connection, Mailbox& mailbox, wire::Volley volley) {
  const bool is_ipv6 = rdma_get_local_addr(&connection.id())->sa_family == AF_INET6;
  const Duration patience = volley.count > 0 ? kWaitForVolley : kWaitForStragglers;
  wire::Arrivals arrivals;
  std::vector<bool> has_come(volley.count);
  for (Time end = Clock::now() + patience; volley.count == 0 || arrivals.arrived < volley.count;) {
    connection.mind_deadline();
    if (!mailbox.await(end)) {
      if (Clock::now() >= end) {
        break;
      }
      continue;
    }
    const wire::Packed bytes = std::move(mailbox.inbox.front());
    mailbox.inbox.pop_front();
    const auto datagram = wire::decode_as<wire::Datagram>(
        wire::View(bytes).subspan(std::min(bytes.size(), kIpHeaderRoom)));
    if (!datagram) {
      continue;
    }
    end = Clock::now() + patience;
    const Tos tos = tos_in_header(bytes, is_ipv6);
    arrivals.marked += ecn_bits(tos) == kCongestionExperienced ? 1U : 0U;
    const std::uint64_t place = datagram->number - volley.first;
    if (datagram->number < volley.first) {
      ++arrivals.late;
    } else if (place < volley.count && !has_come[place]) {
      has_come[place] = true;
      ++arrivals.arrived;
      if (place < wire::kMostTold) {
        arrivals.classes.at(place) = tos;
      }
    }
  }
  return arrivals;
}

}  // namespace

Tos tos_in_header(wire::View header, bool is_ipv6) {
  // An IPv4 header is at the end of the room, and what precedes it is undefined.
  return Tos(is_ipv6 ? (header[0] & 0xfU) << 4U | unsigned{header[1]} >> 4U : header[21]);
}

Flows::Flows(Connection& connection, unsigned count, unsigned depth)
    : connection_(connection),
      address_(connection.path().address),
      depth_(depth),
      mailbox_(connection.id().verbs, count * depth, kDatagramSlot) {
  while (queue_pairs_.size() < count) {
    connection.mind_deadline();
    queue_pairs_.push_back(datagram_queue_pair(mailbox_, address_.port_num, depth, 1, 0));
  }
  receiver_ = connection.receive<wire::Invitation>();
}

ibv_ah* Flows::address_of(unsigned flow, Tos tos) {
  auto& handle = addresses_[{flow, tos}];
  if (!handle) {
    ibv_ah_attr address = address_;
    address.grh.traffic_class = static_cast<std::uint8_t>(tos.value());
    // A label of 0 would leave the choice to the driver.
    address.grh.flow_label = (address.grh.flow_label + flow) % kLargestFlowLabel + 1;
    handle.reset(check_rdma(ibv_create_ah(mailbox_.domain(), &address), "ibv_create_ah"));
  }
  return handle.get();
}

wire::Arrivals Flows::send(const std::vector<unsigned>& flows, unsigned size, Tos tos) {
  if (size >= unsendable_size_) {
    return {};
  }
  const wire::Volley volley{sent_, static_cast<std::uint32_t>(flows.size())};
  for (const unsigned flow : flows) {
    ibv_send_wr request{};
    request.wr.ud = {address_of(flow, tos), receiver_.queue_pair, receiver_.key};
    mailbox_.send(queue_pairs_.at(flow).get(), wire::encode(wire::Datagram{sent_++}), size,
                  request);
  }
  const auto has_sent_all = [&](Time end) {
    while (mailbox_.unsent() > 0 &&
           (mailbox_.await(std::min(end, connection_.deadline)) || Clock::now() < end)) {
      connection_.mind_deadline();
    }
    return mailbox_.unsent() == 0;
  };
  const bool may_be_too_big = size > largest_arrived_ && largest_arrived_ > 0;
  mailbox_.expects_failed_sends = may_be_too_big;
  has_sent_all(may_be_too_big ? Clock::now() + kWaitForFirstSend : kNever);
  connection_.send(volley);
  const auto arrivals = connection_.receive<wire::Arrivals>();
  largest_arrived_ = arrivals.arrived > 0 ? std::max(largest_arrived_, size) : largest_arrived_;
  // The question got through, so the port is not paused. A software device heeds a router's "packet
  // too big". Linux 6.1 then tries such a datagram for ever, and 6.12 fails its queue pair.
  if (!has_sent_all(Clock::now())) {
    unsendable_size_ = size;
    for (const unsigned flow : flows) {
      queue_pairs_.at(flow) = datagram_queue_pair(mailbox_, address_.port_num, depth_, 1, 0);
    }
    mailbox_.forget_unsent();
  }
  return arrivals;
}

SendVolley Flows::sender() {
  return std::bind_front(&Flows::send, this);
}

void answer_volleys(Connection& connection, unsigned largest) {
  // Stragglers must not take the buffers of the next volley.
  const unsigned depth = std::max(2 * largest, kSurveyFlows);
  Mailbox mailbox(connection.id().verbs, depth, kDatagramSlot);
  // Only the peer learns the key. One with the top bit needs a privilege.
  const std::uint32_t key = std::random_device()() >> 1U;
  const QueuePair receiver = datagram_queue_pair(mailbox, connection.id().port_num, 1, depth, key);
  mailbox.receive_from(receiver.get());
  connection.send(wire::Invitation{receiver->qp_num, key});
  for (wire::Message message = connection.receive_any();
       !std::holds_alternative<wire::End>(message); message = connection.receive_any()) {
    const auto* const volley = std::get_if<wire::Volley>(&message);
    if (volley == nullptr || volley->count > largest) {
      fail_on_protocol();
    }
    connection.send(gather_volley(connection, mailbox, *volley));
  }
}

}  // namespace rdma_qos
