#pragma once

#include <functional>
#include <memory>

#include "commands/probe/connection.hpp"
#include "commands/probe/endpoint.hpp"

namespace rdma_qos {

/// The connecting side. It sets no ToS, so that it gets what any application would.
class Caller {
 public:
  /// Finds the route, from `source` if there is one. Sends nothing to the peer's rdma_cm yet.
  Caller(std::optional<Endpoint> source, Endpoint peer, Time deadline);

  Endpoint source() const;
  std::unique_ptr<Connection> connect(const wire::Hello& hello) &&;

 private:
  std::shared_ptr<CmChannel> channel_ = std::make_shared<CmChannel>();
  CmId id_ = channel_->create_id();
  Endpoint peer_;
  Time deadline_;
};

struct Peer {
  Endpoint from;
  wire::Hello hello;
};

/// Listens on one address, for one connection.
class Listener {
 public:
  /// Port 0 takes any that is free.
  explicit Listener(Endpoint local);

  std::uint16_t port() const { return ntohs(rdma_get_src_port(id_.get())); }
  /// Turns callers away until one is a probe that `is_welcome`, and then stops listening.
  std::pair<std::unique_ptr<Connection>, Peer> accept(
      Time deadline, const std::function<bool(const Peer&)>& is_welcome) &&;

 private:
  std::shared_ptr<CmChannel> channel_ = std::make_shared<CmChannel>();
  CmId id_ = channel_->create_id();
  Endpoint local_;
};

}  // namespace rdma_qos
