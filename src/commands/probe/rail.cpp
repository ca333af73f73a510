#include "commands/probe/rail.hpp"

#include <future>

#include "commands/probe/datagrams.hpp"
#include "commands/probe/port_watch.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"

namespace rdma_qos {
namespace {

constexpr Duration kLengthOfLoad = std::chrono::seconds(3);

/// How a port and one partner find each other.
class Partner {
 public:
  Partner(const Rack& rack, std::size_t rail, std::size_t host)
      : rack_(rack),
        host_(host),
        local_(place(rail, rack.own, host)),
        peer_(place(rail, host, rack.own)) {}

  std::size_t host() const { return host_; }

  Meeting meet() const {
    Meeting meeting{rack_.hosts[host_].name, peer_.address()};
    const Tester tester{rack_.assignment, true};
    const Time deadline = rack_.end_of_meetings;
    hold_meeting(meeting, [&] {
      Listener listener(local_);
      const auto send = [&] { meeting.outbound = tester.send(*call(deadline), local_, peer_); };
      if (rack_.own < host_) {
        send();
      }
      meeting.inbound = tester.receive(*answer(std::move(listener), deadline), local_, peer_);
      if (rack_.own > host_) {
        send();
      }
    });
    return meeting;
  }

  /// Takes part in the partner's turn.
  LoadedDirection load(Time deadline) const {
    const std::unique_ptr<Connection> connection = call(deadline);
    LinuxKernel kernel;
    const ConnectionPath path = connection->path();
    PortWatch watch(kernel, rack_.assignment, path);
    Flows flows(*connection, kLoadFlows, kLargestVolley / kLoadFlows);
    watch.begin_counting();
    Load load = load_path(watch.start(), path.mtu, kLengthOfLoad, flows.sender());
    connection->send(wire::End{});
    if (const std::optional<Priority> priority = load.wanted.priority) {
      load.pauses = watch.finish(deadline).priorities.pauses.received.at(priority->value());
    }
    connection->send(load);
    const auto congestion = connection->receive<Congestion>();
    connection->await_hang_up();
    return {congestion, load};
  }

  std::unique_ptr<Connection> await_load(Time deadline) const {
    return answer(Listener(local_), deadline);
  }

 private:
  /// Where `listener` waits for `caller`.
  Endpoint place(std::size_t rail, std::size_t listener, std::size_t caller) const {
    const std::vector<std::size_t> partners = partners_of(listener, rack_.hosts.size());
    const auto number = std::ranges::find(partners, caller) - partners.begin();
    return rack_.hosts[listener].rails[rail].with_port(
        static_cast<std::uint16_t>(rack_.first_port + number));
  }

  std::unique_ptr<Connection> call(Time deadline) const {
    return connect_to({local_, peer_, {rack_.token}, deadline, true});
  }

  std::unique_ptr<Connection> answer(Listener listener, Time deadline) const {
    const auto is_partner = [&](const Visitor& visitor) {
      return visitor.from.key() == peer_.key() && visitor.hello.token == rack_.token;
    };
    return std::move(listener).accept(deadline, is_partner).first;
  }

  const Rack& rack_;
  std::size_t host_;
  Endpoint local_;
  Endpoint peer_;
};

/// A partner whose path is sound. On any other, congestion would show only the side effects.
struct Party {
  const Partner* partner = nullptr;
  Meeting* meeting = nullptr;
};

/// Runs `work`. Returns false, with the reason in `port`, if that fails.
bool take_part(PortProbe& port, const Party& party, const std::function<void()>& work) {
  Meeting attempt;
  hold_meeting(attempt, work);
  if (!attempt.error.empty() && port.congestion_error.empty()) {
    port.congestion_error = fmt::format("with {}, {}", party.meeting->partner(), attempt.error);
  }
  return attempt.error.empty();
}

/// This port's own turn. The senders begin together, when it invites them.
void be_congested(PortProbe& port, const std::vector<Party>& parties, Time deadline) {
  std::vector<std::pair<Party, std::unique_ptr<Connection>>> senders;
  for (const Party& party : parties) {
    take_part(port, party,
              [&] { senders.emplace_back(party, party.partner->await_load(deadline)); });
  }
  auto loads = transformed(senders, [](const auto& sender) {
    return std::async(std::launch::async, [&connection = *sender.second] {
      answer_volleys(connection, kLargestVolley);
      return connection.template receive<Load>();
    });
  });
  Congestion& congestion = port.congestion.emplace();
  for (std::size_t index = 0; index < senders.size(); ++index) {
    const Party& party = senders[index].first;
    if (take_part(port, party, [&] { congestion.loads.push_back(loads[index].get()); })) {
      party.meeting->inbound_load = {{}, congestion.loads.back()};
    }
  }
  for (const auto& sender : senders) {
    if (std::optional<LoadedDirection>& loaded = sender.first.meeting->inbound_load) {
      loaded->congestion = congestion;
      take_part(port, sender.first, [&] {
        sender.second->send(congestion);
        sender.second->hang_up();
      });
    }
  }
}

void take_turns(const Rack& rack, const std::vector<Partner>& partners, Time deadline,
                PortProbe& port) {
  std::vector<Party> parties;
  for (std::size_t index = 0; index < partners.size(); ++index) {
    if (findings_of(port.meetings[index]).empty()) {
      parties.push_back({&partners[index], &port.meetings[index]});
    }
  }
  for (const std::size_t receiver : turns_of(rack.own, rack.hosts.size())) {
    if (receiver == rack.own) {
      be_congested(port, parties, deadline);
    }
    for (const Party& party : parties) {
      if (party.partner->host() == receiver) {
        take_part(port, party,
                  [&] { party.meeting->outbound_load = party.partner->load(deadline); });
      }
    }
  }
}

}  // namespace

PortProbe probe_rail(const Rack& rack, std::size_t rail) {
  const std::vector<Partner> partners =
      transformed(partners_of(rack.own, rack.hosts.size()),
                  [&](std::size_t host) { return Partner(rack, rail, host); });
  auto meetings = transformed(partners, [](const Partner& partner) {
    return std::async(std::launch::async, &Partner::meet, &partner);
  });
  PortProbe port{.address = rack.hosts[rack.own].rails[rail].address()};
  for (std::future<Meeting>& meeting : meetings) {
    port.meetings.push_back(meeting.get());
  }
  if (rack.end_of_congestion) {
    take_turns(rack, partners, *rack.end_of_congestion, port);
  }
  return port;
}

}  // namespace rdma_qos
