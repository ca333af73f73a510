#include <random>

#include "commands/probe/meeting.hpp"
#include "commands/probe/own_ports.hpp"
#include "rdma_qos/drivers/common/driver.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

void probe_as_caller(const Tester& tester, const Endpoint& peer, Time deadline, PortProbe& port) {
  Meeting& meeting = port.meetings.front();
  meeting.peer = meeting.address = peer.address();
  Listener listener(source_for(peer, deadline));
  const Endpoint local = listener.local();
  port.address = local.address();
  std::random_device random;
  const wire::Hello hello{std::uniform_int_distribution<std::uint64_t>()(random), local.port()};
  meeting.outbound = tester.send(*connect_to({local, peer, hello, deadline}), local, peer);

  const auto returned = std::move(listener).accept(deadline, [&](const Visitor& visitor) {
    return visitor.from.address() == peer.address() && visitor.hello == hello;
  });
  meeting.inbound = tester.receive(*returned.first, local, peer);
}

void probe_as_listener(const Tester& tester, const Endpoint& local, Time deadline,
                       PortProbe& port) {
  port.address = local.address();
  Listener listener(local);
  log_message(Severity::kInfo, "listening on " + local.text());
  auto [connection, visitor] =
      std::move(listener).accept(deadline, [](const Visitor&) { return true; });
  Meeting& meeting = port.meetings.front();
  meeting.peer = meeting.address = visitor.from.address();
  log_message(Severity::kInfo, "testing with " + meeting.peer);
  meeting.inbound = tester.receive(*connection, local, visitor.from);
  connection.reset();

  // The peer names only a port, so it cannot aim this host at another.
  const Endpoint peer = visitor.from.with_port(visitor.hello.return_port);
  meeting.outbound = tester.send(*connect_to({local, peer, visitor.hello, deadline}), local, peer);
}

}  // namespace

/// Tests one connection in each direction, the listener's second.
ExitCode probe_command(const Options& options, const Profile& profile) {
  if (options.peers) {
    return probe_rack(options, profile);
  }
  const Time deadline = Clock::now() + options.timeout.value_or(kDefaultProbeTimeout);
  const Result<Endpoint> endpoint =
      Endpoint::parse(options.operand.value_or(""), options.port.value_or(kDefaultProbePort));
  if (!endpoint) {
    return fail(ExitCode::kUsage, endpoint.error().message);
  }
  LinuxKernel kernel;
  const Result<HostSnapshot> host = scan_host(kernel, profile);
  PortProbe port{.meetings = {Meeting{.error = host ? "" : host.error().message}}};
  if (host) {
    hold_meeting(port.meetings.front(), [&] {
      (options.listen ? probe_as_listener : probe_as_caller)({host->assignment}, *endpoint,
                                                             deadline, port);
    });
    const std::vector<OwnPort> ports = own_ports(kernel, host->assignment.members);
    const OwnPort* const own = port_with(ports, port.address);
    port.nic = own != nullptr ? own->member->nic.name() : "";
  }
  const Verdict verdict = verdict_of({port});
  if (options.json) {
    fmt::print("{}", json_with_meta(pair_as_json(port), options));
  } else if (!options.quiet || verdict != Verdict::kInSync) {
    fmt::print("{}", pair_text(port, Pen::for_stdout(), options.verbose));
  }
  return exit_code_of(verdict);
}

}  // namespace rdma_qos
