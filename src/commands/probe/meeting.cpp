#include "commands/probe/meeting.hpp"

#include "commands/probe/datagrams.hpp"
#include "commands/probe/port_watch.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

constexpr Effort kEffortOfPair{wire::kMostPings, wire::kMostData};
constexpr Effort kEffortInRack{32, 2};

}  // namespace

ProbeDirection Tester::send(Connection& connection, const Endpoint& local,
                            const Endpoint& peer) const {
  LinuxKernel kernel;
  const ConnectionPath path = connection.path();
  PortWatch watch(kernel, assignment, path);
  Flows flows(connection, kSurveyFlows, wire::kMostTold);
  const Survey survey = survey_path(watch.start(), path.mtu, flows.sender());
  connection.send(wire::End{});

  // On such a path a stream would only break, or crawl.
  const bool carries_stream = survey.passing_size == survey.mtu && survey.datagrams > 0 &&
                              !watch.start().wanted.is_too_lossy(survey.lost, survey.datagrams);
  if (!is_in_rack) {
    watch.begin_counting();
  }
  const Effort effort = is_in_rack ? kEffortInRack : kEffortOfPair;
  const ProbeTiming timing = send_traffic(connection, carries_stream ? effort : Effort{});
  ProbeEnd own = watch.finish(connection.deadline);
  // Linux sends to any address of the host from that address itself.
  if (local.address() == peer.address()) {
    own.unjudged = own.unjudged.value_or(Unjudged::kOwnPort);
  }
  const auto theirs = connection.receive<wire::Summary>();
  connection.send(wire::Summary{own, timing, survey});
  connection.hang_up();
  return {local.address(), peer.address(), own, theirs.end, timing, survey};
}

ProbeDirection Tester::receive(Connection& connection, const Endpoint& local,
                               const Endpoint& peer) const {
  LinuxKernel kernel;
  PortWatch watch(kernel, assignment, connection.path());
  answer_volleys(connection, wire::kMostTold);
  if (!is_in_rack) {
    watch.begin_counting();
  }
  answer_traffic(connection);
  const ProbeEnd own = watch.finish(connection.deadline);
  connection.send(wire::Summary{own});
  const auto theirs = connection.receive<wire::Summary>();
  connection.await_hang_up();
  return {peer.address(), local.address(), theirs.end, own, theirs.timing, theirs.survey};
}

void hold_meeting(Meeting& meeting, const std::function<void()>& work) {
  try {
    work();
  } catch (const RemoteFailure& failure) {
    meeting.error = failure.what();
    meeting.advice = failure.advice;
  } catch (const ProbeFailure& failure) {
    meeting.error = failure.what();
  }
}

}  // namespace rdma_qos
