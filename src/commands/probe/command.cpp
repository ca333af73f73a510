#include <random>

#include "commands/probe/port_watch.hpp"
#include "commands/probe/rendezvous.hpp"
#include "rdma_qos/commands/common/command.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

constexpr std::uint16_t kDefaultProbePort = 18520;
constexpr std::chrono::seconds kDefaultProbeTimeout{60};

struct ProbeRequest {
  /// The peer's, or with --listen this host's own.
  Endpoint endpoint;
  Time deadline;
  Kernel& kernel;
  const Assignment& assignment;
};

ProbeDirection test_as_sender(Connection& connection, const ProbeRequest& request,
                              const Endpoint& local, const Endpoint& peer) {
  const PortWatch watch(request.kernel, request.assignment, connection.path());
  const ProbeTiming timing = send_traffic(connection);
  const ProbeEnd own = watch.finish(connection.deadline());
  const wire::Summary theirs = connection.receive_summary();
  connection.send({own, timing});
  connection.hang_up();
  return {local.address(), peer.address(), own, theirs.end, timing, watch.wrong_priority()};
}

ProbeDirection test_as_receiver(Connection& connection, const ProbeRequest& request,
                                const Endpoint& local, const Endpoint& peer) {
  const PortWatch watch(request.kernel, request.assignment, connection.path());
  answer_traffic(connection);
  const ProbeEnd own = watch.finish(connection.deadline());
  connection.send({own, {}});
  const wire::Summary theirs = connection.receive_summary();
  connection.await_hang_up();
  return {peer.address(), local.address(), theirs.end, own, theirs.timing};
}

void probe_as_caller(const ProbeRequest& request, ProbeReport& report) {
  const Endpoint& peer = request.endpoint;
  Caller caller(std::nullopt, peer, request.deadline);
  const Endpoint local = caller.source();
  Listener listener(local);
  std::random_device random;
  const wire::Hello hello{std::uniform_int_distribution<std::uint64_t>()(random), listener.port()};
  report.outbound = test_as_sender(*std::move(caller).connect(hello), request, local, peer);

  const auto returned = std::move(listener).accept(request.deadline, [&](const Peer& visitor) {
    return visitor.from.address() == peer.address() && visitor.hello == hello;
  });
  report.inbound = test_as_receiver(*returned.first, request, local, peer);
}

void probe_as_listener(const ProbeRequest& request, ProbeReport& report) {
  const Endpoint& local = request.endpoint;
  Listener listener(local);
  log_message(Severity::kInfo, "listening on " + local.text());
  auto [connection, visitor] =
      std::move(listener).accept(request.deadline, [](const Peer&) { return true; });
  log_message(Severity::kInfo, "testing with " + visitor.from.address());
  report.inbound = test_as_receiver(*connection, request, local, visitor.from);
  connection.reset();

  // The peer names only a port, so it cannot aim this host at another.
  Caller caller(local.with_port(0), visitor.from.with_port(visitor.hello.return_port),
                request.deadline);
  report.outbound =
      test_as_sender(*std::move(caller).connect(visitor.hello), request, local, visitor.from);
}

}  // namespace

/// Tests one connection in each direction, the listener's second.
ExitCode probe_command(const Options& options, const Profile& profile) {
  const Time deadline = Clock::now() + options.timeout.value_or(kDefaultProbeTimeout);
  const Result<Endpoint> endpoint =
      Endpoint::parse(options.operand.value_or(""), options.port.value_or(kDefaultProbePort));
  if (!endpoint) {
    return fail(ExitCode::kUsage, endpoint.error().message);
  }
  LinuxKernel kernel;
  const Result<Assignment> assignment =
      scan_host(kernel, profile).transform(&HostSnapshot::assignment);
  ProbeReport report{.error = assignment ? "" : assignment.error().message};
  try {
    if (assignment) {
      (options.listen ? probe_as_listener : probe_as_caller)(
          {*endpoint, deadline, kernel, *assignment}, report);
    }
  } catch (const ProbeFailure& failure) {
    report.error = failure.what();
  }
  if (report.error.empty() && report.outbound) {
    report.error = report.outbound->wrong_priority;
  }
  const Verdict verdict = verdict_of(report);
  if (options.json) {
    fmt::print("{}", json_with_meta(probe_as_json(report), options));
  } else if (!options.quiet || verdict != Verdict::kInSync) {
    fmt::print("{}", probe_text(report, Pen::for_stdout()));
  }
  return report.error.empty() ? exit_code_of(verdict) : fail(exit_code_of(verdict), report.error);
}

}  // namespace rdma_qos
