#include "commands/probe/rendezvous.hpp"

#include <thread>

#include <fmt/format.h>

namespace rdma_qos {
namespace {

using namespace std::chrono_literals;

constexpr int kResolveMilliseconds = 5'000;
constexpr int kListenBacklog = 8;
constexpr std::uint8_t kMostRetries = 7;
/// 4.096 us times 2 to this power is half a second. With rdma_cm's own, each lost packet costs two.
constexpr std::uint8_t kAckTimeout = 17;
/// For a connection to be made and to answer. Each silence adds a second, for a slow host.
constexpr Duration kFirstPatience = 3s;
constexpr Duration kLongestPatience = 10s;
constexpr Duration kBetweenCalls = 500ms;

CmEvent await_cm_event(CmChannel& channel, rdma_cm_event_type wanted, Time deadline,
                       const std::string& operation) {
  std::optional<CmEvent> event = channel.next(deadline);
  if (!event) {
    throw RemoteFailure(operation + ": timed out");
  }
  if (event->type == wanted) {
    return std::move(*event);
  }
  if (event->type == RDMA_CM_EVENT_REJECTED) {
    throw RemoteFailure(operation + ": refused", RemoteFailure::kIfUnwilling);
  }
  const std::string what = fmt::format("{}: {}", operation, rdma_event_str(event->type));
  throw RemoteFailure(event->status < 0 ? system_error(-event->status, what).message : what);
}

/// No responder resources, so that the peer cannot even ask for an RDMA read.
rdma_conn_param parameters_with(const wire::Packed& hello) {
  return {.private_data = hello.data(),
          .private_data_len = static_cast<std::uint8_t>(hello.size()),
          .retry_count = kMostRetries,
          .rnr_retry_count = kMostRetries};
}

CmId find_route(CmChannel& channel, sockaddr* source, Endpoint peer, Time deadline) {
  CmId id = channel.create_id();
  std::uint8_t timeout = kAckTimeout;
  // A kernel before 5.1 lacks the option, and is only slower.
  rdma_set_option(id.get(), RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &timeout, sizeof timeout);
  const std::string operation = "finding an RDMA route to " + peer.address();
  check_rdma(rdma_resolve_addr(id.get(), source, peer.raw(), kResolveMilliseconds), operation);
  await_cm_event(channel, RDMA_CM_EVENT_ADDR_RESOLVED, deadline, operation);
  check_rdma(rdma_resolve_route(id.get(), kResolveMilliseconds), operation);
  await_cm_event(channel, RDMA_CM_EVENT_ROUTE_RESOLVED, deadline, operation);
  return id;
}

/// rdma_cm's own packets take another path than the connection's, so both sides try that too.
void greet_listener(Connection& connection, CmChannel& channel, const Call& call) {
  const std::string operation = "connecting to " + call.peer.text();
  const wire::Packed greeting = wire::encode(call.hello);
  rdma_conn_param parameters = parameters_with(greeting);
  check_rdma(rdma_connect(&connection.id(), &parameters), operation);
  const CmEvent answer =
      await_cm_event(channel, RDMA_CM_EVENT_ESTABLISHED, connection.deadline, operation);
  if (wire::decode_as<wire::Hello>(answer.private_data) != call.hello) {
    throw RemoteFailure(operation + ": what answers there is not rdma-qosd --probe",
                        RemoteFailure::kIfUnwilling);
  }
  connection.send(wire::Ready{});
  connection.receive<wire::Ready>();
  connection.send(wire::Ready{});
}

/// Empty if the caller has gone.
std::unique_ptr<Connection> greet_caller(const std::shared_ptr<CmChannel>& channel, CmId request,
                                         const wire::Hello& hello, Time deadline) try {
  auto connection = std::make_unique<Connection>(channel, std::move(request));
  connection->deadline = std::min(deadline, Clock::now() + kLongestPatience);
  const wire::Packed greeting = wire::encode(hello);
  rdma_conn_param parameters = parameters_with(greeting);
  if (rdma_accept(&connection->id(), &parameters) != 0) {
    return nullptr;
  }
  connection->receive<wire::Ready>();
  connection->send(wire::Ready{});
  connection->receive<wire::Ready>();
  connection->deadline = deadline;
  return connection;
} catch (const RemoteFailure&) {
  return nullptr;
}

}  // namespace

Endpoint source_for(Endpoint peer, Time deadline) {
  CmChannel channel;
  return Endpoint::from(*rdma_get_local_addr(find_route(channel, nullptr, peer, deadline).get()),
                        peer)
      .with_port(0);
}

std::unique_ptr<Connection> connect_to(const Call& call) {
  Endpoint source = call.local.with_port(0);
  for (Duration patience = kFirstPatience;; std::this_thread::sleep_for(kBetweenCalls)) {
    Time end = kNever;
    try {
      const auto channel = std::make_shared<CmChannel>();
      auto connection = std::make_unique<Connection>(
          channel, find_route(*channel, source.raw(), call.peer, call.deadline));
      end = connection->deadline = std::min(call.deadline, Clock::now() + patience);
      greet_listener(*connection, *channel, call);
      connection->deadline = call.deadline;
      return connection;
    } catch (const RemoteFailure&) {
      patience = Clock::now() >= end ? std::min(patience + 1s, kLongestPatience) : patience;
      if ((!call.is_patient && patience == kFirstPatience) ||
          Clock::now() + 2 * kBetweenCalls >= call.deadline) {
        throw;
      }
    }
  }
}

Listener::Listener(Endpoint local) : local_(local) {
  listen();
}

void Listener::listen() {
  const std::string operation = "listening on " + local_.text();
  id_ = channel_->create_id();
  const int bound = rdma_bind_addr(id_.get(), local_.raw());
  // An identifier with no device would listen on all of them.
  if (bound == 0 ? id_->verbs == nullptr : errno == ENODEV || errno == EADDRNOTAVAIL) {
    throw ProbeFailure(operation + ": no RDMA device of this host has that address");
  }
  check_rdma(bound, operation);
  check_rdma(rdma_listen(id_.get(), kListenBacklog), operation);
  local_ = local_.with_port(ntohs(rdma_get_src_port(id_.get())));
}

std::pair<std::unique_ptr<Connection>, Visitor> Listener::accept(
    Time deadline, const std::function<bool(const Visitor&)>& is_welcome) && {
  while (true) {
    CmEvent event = await_cm_event(*channel_, RDMA_CM_EVENT_CONNECT_REQUEST, deadline,
                                   "waiting for the peer on " + local_.address());
    const auto hello = wire::decode_as<wire::Hello>(event.private_data);
    const Visitor visitor{Endpoint::from(*rdma_get_peer_addr(event.request.get()), local_),
                          hello.value_or(wire::Hello{})};
    if (!hello || !is_welcome(visitor)) {
      rdma_reject(event.request.get(), nullptr, 0);
      continue;
    }
    // From here on the kernel refuses every other caller.
    id_.reset();
    if (auto connection =
            greet_caller(channel_, std::move(event.request), visitor.hello, deadline)) {
      return {std::move(connection), visitor};
    }
    listen();
  }
}

}  // namespace rdma_qos
