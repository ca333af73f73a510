#include <future>

#include "commands/probe/own_ports.hpp"
#include "commands/probe/rail.hpp"
#include "rdma_qos/base/files.hpp"
#include "rdma_qos/base/text.hpp"
#include "rdma_qos/kernel/linux_kernel.hpp"
#include "reconcile/usage.hpp"

namespace rdma_qos {
namespace {

Result<std::vector<PeerHost>> read_peers(const std::string& path) {
  // One byte more than the limit shows that the file is over it.
  const Result<std::string> bytes =
      read_regular_file(path, kLargestPeersFile + 1, "the peers file");
  return bytes ? parse_peers(*bytes, path) : Error{EINVAL, path + ": " + bytes.error().message};
}

Result<std::size_t> find_own_line(const std::vector<PeerHost>& hosts,
                                  const std::vector<OwnPort>& ports, const std::string& path) {
  std::vector<std::size_t> found;
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    if (std::ranges::any_of(hosts[host].rails, [&](const Endpoint& rail) {
          return port_with(ports, rail.address()) != nullptr;
        })) {
      found.push_back(host);
    }
  }
  if (found.size() > 1) {
    return Error{EINVAL,
                 fmt::format("{}:{}: this line and line {} both have addresses of this host", path,
                             hosts[found[1]].line, hosts[found[0]].line)};
  }
  if (found.empty()) {
    const auto address_of = [](const OwnPort& port) {
      return port.addresses.empty() ? port.member->nic.name() + " has none"
                                    : port.addresses.front();
    };
    return Error{
        EINVAL,
        fmt::format("{}: no line has an address of this host ({}); add the line "
                    "that rdma-qosd --addresses prints here",
                    path, ports.empty() ? "its group has no port" : join(ports, ", ", address_of))};
  }
  return found.front();
}

std::uint64_t token_of(const std::vector<PeerHost>& hosts, bool congests) {
  std::string digest = congests ? "congest" : "";
  for (const PeerHost& host : hosts) {
    digest += join(host.rails, " ", &Endpoint::address);
    digest = hash_of(digest);
  }
  return std::stoull(digest, nullptr, 16);
}

/// Empty if all are idle.
std::string first_busy_port(const std::vector<OwnPort>& ports, const Topology& topology,
                            Kernel& kernel) {
  for (const OwnPort& port : ports) {
    const Nic& nic = port.member->nic;
    const auto parent = std::ranges::find(topology.nics, nic.parent_id, &Nic::id);
    if (const Holder holder =
            holder_of_wire(parent != topology.nics.end() ? *parent : nic, topology, kernel)) {
      return fmt::format("{} is in use by {}", nic.name(), holder.description);
    }
  }
  return "";
}

}  // namespace

ExitCode probe_rack(const Options& options, const Profile& profile) {
  const Time start = Clock::now();
  const std::string path = options.peers.value_or("");
  const Result<std::vector<PeerHost>> hosts = read_peers(path);
  if (!hosts) {
    return fail(ExitCode::kUsage, hosts.error().message);
  }
  LinuxKernel kernel;
  const Result<GroupOnHost, ExitCode> scanned = scan_for_group(options, profile, kernel);
  if (!scanned) {
    return scanned.error();
  }
  const auto& [group, host] = *scanned;
  const std::vector<Member> members = ports_of_group(host.assignment, group.name);
  const std::vector<OwnPort> own = own_ports(kernel, members);
  const Result<std::size_t> line = find_own_line(*hosts, own, path);
  if (!line) {
    return fail(ExitCode::kUsage, line.error().message);
  }
  if (const std::string busy = options.congest ? first_busy_port(own, host.topology, kernel) : "";
      !busy.empty()) {
    return fail(ExitCode::kWrong,
                "--congest would pause other traffic, and is for drained nodes: " + busy);
  }

  // The rest of the time is for closing the queue pairs. Congestion gets the second half, which a
  // dead partner would otherwise use up.
  const Duration time =
      Duration(options.timeout.value_or(kDefaultProbeTimeout * (options.congest ? 3 : 1))) * 19 /
      20;
  const Rack rack{host.assignment,
                  *hosts,
                  *line,
                  options.port.value_or(kDefaultProbePort),
                  token_of(*hosts, options.congest),
                  start + time / (options.congest ? 2 : 1),
                  options.congest ? std::optional(start + time) : std::nullopt};
  std::vector<std::future<PortProbe>> rails;
  while (rails.size() < hosts->front().rails.size()) {
    rails.push_back(std::async(std::launch::async, probe_rail, std::cref(rack), rails.size()));
  }
  std::vector<PortProbe> ports;
  for (std::future<PortProbe>& rail : rails) {
    PortProbe& port = ports.emplace_back(rail.get());
    const OwnPort* const known = port_with(own, port.address);
    port.nic = known != nullptr ? known->member->nic.name() : port.address;
  }

  const Verdict verdict = verdict_of(ports);
  const auto has_findings = [](const PortProbe& port) { return !findings_of(port).empty(); };
  if (options.json) {
    fmt::print("{}", json_with_meta(rack_as_json(ports), options));
  } else if (!options.quiet || verdict != Verdict::kInSync ||
             std::ranges::any_of(ports, has_findings)) {
    fmt::print("{}", rack_text(ports, Pen::for_stdout(), options.verbose));
  }
  return exit_code_of(verdict);
}

}  // namespace rdma_qos
