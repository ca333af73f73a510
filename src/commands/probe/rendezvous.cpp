#include "commands/probe/rendezvous.hpp"

#include <fmt/format.h>

namespace rdma_qos {
namespace {

constexpr int kResolveMilliseconds = 10'000;
constexpr int kListenBacklog = 8;
constexpr std::uint8_t kMostRetries = 7;

CmEvent await_cm_event(CmChannel& channel, rdma_cm_event_type wanted, Time deadline,
                       const std::string& operation) {
  std::optional<CmEvent> event = channel.next(deadline);
  if (!event) {
    throw ProbeFailure(operation + ": timed out");
  }
  if (event->type == wanted) {
    return std::move(*event);
  }
  if (event->type == RDMA_CM_EVENT_REJECTED) {
    throw ProbeFailure(operation +
                       ": refused; no rdma-qosd --probe --listen of this version waits there, or "
                       "it has a peer already");
  }
  const std::string what = fmt::format("{}: {}", operation, rdma_event_str(event->type));
  throw ProbeFailure(event->status < 0 ? system_error(-event->status, what).message : what);
}

/// No responder resources, so that the peer cannot even ask for an RDMA read.
rdma_conn_param parameters_with(const wire::Message& hello) {
  return {.private_data = hello.data(),
          .private_data_len = static_cast<std::uint8_t>(hello.size()),
          .retry_count = kMostRetries,
          .rnr_retry_count = kMostRetries};
}

}  // namespace

Caller::Caller(std::optional<Endpoint> source, Endpoint peer, Time deadline)
    : peer_(peer), deadline_(deadline) {
  const std::string operation = "finding an RDMA route to " + peer_.address();
  check_rdma(rdma_resolve_addr(id_.get(), source ? source->raw() : nullptr, peer_.raw(),
                               kResolveMilliseconds),
             operation);
  await_cm_event(*channel_, RDMA_CM_EVENT_ADDR_RESOLVED, deadline_, operation);
  check_rdma(rdma_resolve_route(id_.get(), kResolveMilliseconds), operation);
  await_cm_event(*channel_, RDMA_CM_EVENT_ROUTE_RESOLVED, deadline_, operation);
}

Endpoint Caller::source() const {
  return Endpoint::from(*rdma_get_local_addr(id_.get()), peer_).with_port(0);
}

std::unique_ptr<Connection> Caller::connect(const wire::Hello& hello) && {
  const std::string operation = "connecting to " + peer_.text();
  auto connection = std::make_unique<Connection>(channel_, std::move(id_), deadline_);
  const wire::Message greeting = wire::encode(hello);
  rdma_conn_param parameters = parameters_with(greeting);
  check_rdma(rdma_connect(&connection->id(), &parameters), operation);
  const CmEvent answer = await_cm_event(*channel_, RDMA_CM_EVENT_ESTABLISHED, deadline_, operation);
  if (wire::decode_hello(answer.private_data) != hello) {
    throw ProbeFailure(operation + ": what answers there is not rdma-qosd --probe");
  }
  return connection;
}

Listener::Listener(Endpoint local) : local_(local) {
  const std::string operation = "listening on " + local_.text();
  const int bound = rdma_bind_addr(id_.get(), local_.raw());
  // An identifier with no device would listen on all of them.
  if (bound == 0 ? id_->verbs == nullptr : errno == ENODEV || errno == EADDRNOTAVAIL) {
    throw ProbeFailure(operation + ": no RDMA device of this host has that address");
  }
  check_rdma(bound, operation);
  check_rdma(rdma_listen(id_.get(), kListenBacklog), operation);
}

std::pair<std::unique_ptr<Connection>, Peer> Listener::accept(
    Time deadline, const std::function<bool(const Peer&)>& is_welcome) && {
  while (true) {
    CmEvent event = await_cm_event(*channel_, RDMA_CM_EVENT_CONNECT_REQUEST, deadline,
                                   "waiting for the peer on " + local_.address());
    const std::optional<wire::Hello> hello = wire::decode_hello(event.private_data);
    const Peer visitor{Endpoint::from(*rdma_get_peer_addr(event.request.get()), local_),
                       hello.value_or(wire::Hello{})};
    if (!hello || !is_welcome(visitor)) {
      rdma_reject(event.request.get(), nullptr, 0);
      continue;
    }
    // From here on the kernel refuses every other caller.
    id_.reset();
    const std::string operation = "accepting " + visitor.from.address();
    auto connection = std::make_unique<Connection>(channel_, std::move(event.request), deadline);
    const wire::Message greeting = wire::encode(visitor.hello);
    rdma_conn_param parameters = parameters_with(greeting);
    check_rdma(rdma_accept(&connection->id(), &parameters), operation);
    await_cm_event(*channel_, RDMA_CM_EVENT_ESTABLISHED, deadline, operation);
    return {std::move(connection), visitor};
  }
}

}  // namespace rdma_qos
