#include "support/soft_roce.hpp"

#include <csignal>
#include <stdexcept>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/wait.hpp"

namespace lab {
namespace {

// Soft-RoCE lives in the first namespace only, so both addresses are local. These rules get in
// ahead of the local table and send the packets through the wire all the same.
constexpr const char* kSetUp = R"(address add 192.0.2.1/24 dev wire1
address add 192.0.2.2/24 dev wire2
route add 192.0.2.2 dev wire1 table 101
route add 192.0.2.1 dev wire2 table 102
rule add pref 10 iif wire1 lookup local
rule add pref 11 iif wire2 lookup local
rule add pref 20 to 192.0.2.2 lookup 101
rule add pref 21 to 192.0.2.1 lookup 102
rule add pref 30 lookup local
rule delete pref 0
)";

void require(bool condition, const std::string& complaint) {
  if (!condition) {
    throw std::runtime_error(complaint);
  }
}

// tcpdump -v prints "IP (tos 0xa0, ..." and, on the next line, "192.0.2.1.49152 > ...".
std::vector<CapturedPacket> parse_capture(const std::string& text) {
  std::vector<CapturedPacket> packets;
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t i = 0; i + 1 < lines.size(); ++i) {
    if (const size_t tos = lines[i].find("(tos 0x"); tos != std::string::npos) {
      const std::string endpoint = split(lines[i + 1], ' ').at(0);
      packets.push_back({.source = endpoint.substr(0, endpoint.rfind('.')),
                         .tos = std::stoi(lines[i].substr(tos + 5), nullptr, 16)});
    }
  }
  return packets;
}

}  // namespace

void wait_for_text(const Process& process, const std::string& text) {
  const bool seen =
      eventually([&] { return process.text_so_far().find(text) != std::string::npos; });
  require(seen, "no \"" + text + "\" in:\n" + process.text_so_far());
}

void wait_for_rdma_listener() {
  require(eventually(
              [] { return must("rdma resource show cm_id").find("LISTEN") != std::string::npos; }),
          "nothing listens");
}

// Opcode 0 is SEND First.
LongSendCapture::LongSendCapture()
    : tcpdump_(
          "tcpdump -n -v -l -Z root --immediate-mode -s 128 -i wire1 udp port 4791 and udp[8] = "
          "0") {
  wait_for_text(tcpdump_, "listening on");
}

std::vector<CapturedPacket> LongSendCapture::stop() {
  tcpdump_.signal(SIGINT);
  return parse_capture(tcpdump_.wait().out);
}

SoftRocePair::SoftRocePair(bool is_tagged) {
  must("modprobe -a rdma_rxe rdma_ucm");
  const std::string tag = is_tagged ? ".100" : "";
  const std::string vlans =
      "link add link wire1 name wire1.100 up type vlan id 100\nlink add link wire2 name wire2.100 "
      "up type vlan id 100\n";
  std::string on_links = kSetUp;
  for (size_t at = 0; (at = on_links.find(" wire", at)) != std::string::npos; at += 6) {
    on_links.insert(at + 6, tag);
  }
  write_file("/run/wire.batch", "link add wire1 up type veth peer name wire2\nlink set wire2 up\n" +
                                    (is_tagged ? vlans : "") + on_links);
  must("ip -batch /run/wire.batch");
  for (const std::string& link : {std::string("all"), "wire1" + tag, "wire2" + tag}) {
    write_file("/proc/sys/net/ipv4/conf/" + link + "/accept_local", "1");
    write_file("/proc/sys/net/ipv4/conf/" + link + "/rp_filter", "0");
  }
  must("rdma link add rxe1 type rxe netdev wire1");
  must("rdma link add rxe2 type rxe netdev wire2");
}

// The fixture removes the devices.
// NOLINTNEXTLINE(bugprone-exception-escape): a guest that cannot be reset is of no use
SoftRocePair::~SoftRocePair() {
  run("ip rule add pref 0 lookup local");
  for (const char* preference : {"10", "11", "20", "21", "30"}) {
    run(std::string("ip rule delete pref ") + preference);
  }
}

std::vector<CapturedPacket> SoftRocePair::capture_rping() {
  // Opcodes below 32 are those of a reliable connection, and leave out connection management.
  Process tcpdump(
      "tcpdump -n -v -l -Z root --immediate-mode -s 128 -c 8 -i wire1 udp port 4791 and udp[8] < "
      "32");
  wait_for_text(tcpdump, "listening on");
  const Process server("rping -s -a 192.0.2.2 -C 3");
  wait_for_rdma_listener();
  must("rping -c -I 192.0.2.1 -a 192.0.2.2 -C 3");
  wait_for_text(tcpdump, "packets captured");
  return parse_capture(tcpdump.wait().out);
}

}  // namespace lab
