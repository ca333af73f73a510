#include "commands/probe/probe.hpp"

#include <random>

#include "commands/probe/port_watch.hpp"
#include "commands/probe/rendezvous.hpp"
#include "commands/probe/traffic.hpp"

namespace rdma_qos {
namespace {

ProbeDirection test_as_sender(Connection& connection, const Assignment& assignment,
                              const Endpoint& local, const Endpoint& peer) {
  const PortWatch watch(assignment, connection.path());
  const ProbeTiming timing = send_traffic(connection);
  const ProbeEnd own = watch.finish(connection.deadline());
  const wire::Summary theirs = connection.receive_summary();
  connection.send({own, timing});
  connection.hang_up();
  return {local.address(), peer.address(), own, theirs.end, timing};
}

ProbeDirection test_as_receiver(Connection& connection, const Assignment& assignment,
                                const Endpoint& local, const Endpoint& peer) {
  const PortWatch watch(assignment, connection.path());
  answer_traffic(connection);
  const ProbeEnd own = watch.finish(connection.deadline());
  connection.send({own, {}});
  const wire::Summary theirs = connection.receive_summary();
  connection.await_hang_up();
  return {peer.address(), local.address(), theirs.end, own, theirs.timing};
}

void probe_as_caller(const ProbeRequest& request, const Assignment& assignment,
                     ProbeReport& report) {
  const Endpoint& peer = request.endpoint;
  Caller caller(std::nullopt, peer, request.deadline);
  const Endpoint local = caller.source();
  Listener listener(local);
  std::random_device random;
  const wire::Hello hello{std::uniform_int_distribution<std::uint64_t>()(random), listener.port()};
  report.outbound = test_as_sender(*std::move(caller).connect(hello), assignment, local, peer);

  const auto returned = std::move(listener).accept(request.deadline, [&](const Peer& visitor) {
    return visitor.from.address() == peer.address() && visitor.hello == hello;
  });
  report.inbound = test_as_receiver(*returned.first, assignment, local, peer);
}

void probe_as_listener(const ProbeRequest& request, const Assignment& assignment,
                       ProbeReport& report) {
  const Endpoint& local = request.endpoint;
  Listener listener(local);
  request.on_progress("listening on " + local.text());
  auto [connection, visitor] =
      std::move(listener).accept(request.deadline, [](const Peer&) { return true; });
  request.on_progress("testing with " + visitor.from.address());
  report.inbound = test_as_receiver(*connection, assignment, local, visitor.from);
  connection.reset();

  // The peer names only a port, so it cannot aim this host at another.
  Caller caller(local.with_port(0), visitor.from.with_port(visitor.hello.return_port),
                request.deadline);
  report.outbound =
      test_as_sender(*std::move(caller).connect(visitor.hello), assignment, local, visitor.from);
}

}  // namespace

ProbeReport run_probe(const ProbeRequest& request, const Assignment& assignment) {
  ProbeReport report;
  try {
    (request.listen ? probe_as_listener : probe_as_caller)(request, assignment, report);
  } catch (const ProbeFailure& failure) {
    report.error = failure.what();
  }
  return report;
}

}  // namespace rdma_qos
