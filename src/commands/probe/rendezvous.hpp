#pragma once

#include <functional>
#include <memory>

#include "commands/probe/connection.hpp"
#include "commands/probe/endpoint.hpp"

namespace rdma_qos {

/// The address from which this host would reach `peer`. Sends nothing to the peer's rdma_cm.
Endpoint source_for(Endpoint peer, Time deadline);

struct Call {
  Endpoint local;
  Endpoint peer;
  wire::Hello hello;
  Time deadline;
  /// The peer may not have started yet, so a refusal is no reason to give up.
  bool is_patient = false;
};

/// Sets no ToS, so that it gets what any application would. A connection that stays silent may be
/// on a dead path, and is tried again from another UDP port.
std::unique_ptr<Connection> connect_to(const Call& call);

struct Visitor {
  Endpoint from;
  wire::Hello hello;
};

/// Listens on one address, for one connection.
class Listener {
 public:
  /// Port 0 takes any that is free.
  explicit Listener(Endpoint local);

  const Endpoint& local() const { return local_; }
  /// Turns callers away until one is a probe that `is_welcome` and gets through, and then stops
  /// listening.
  std::pair<std::unique_ptr<Connection>, Visitor> accept(
      Time deadline, const std::function<bool(const Visitor&)>& is_welcome) &&;

 private:
  void listen();

  Endpoint local_;
  std::shared_ptr<CmChannel> channel_ = std::make_shared<CmChannel>();
  CmId id_;
};

}  // namespace rdma_qos
