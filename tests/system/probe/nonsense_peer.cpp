// Greets the probe that listens on 192.0.2.2, and then asks about more datagrams than it may.
#include <cstdio>

#include "commands/probe/meeting.hpp"

int main() try {
  using namespace rdma_qos;
  const Time deadline = Clock::now() + std::chrono::seconds(30);
  const Endpoint peer = *Endpoint::parse("192.0.2.2", kDefaultProbePort);
  const auto connection = connect_to({source_for(peer, deadline), peer, {1, 1}, deadline});
  connection->receive<wire::Invitation>();
  connection->send(wire::Volley{0, UINT32_MAX});
  connection->await_hang_up();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
