// rdma-qosd-report. tests/report/check-replacing has more spellings, and needs no guest.
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cctype>

#include "support/example_host.hpp"
#include "support/queue_pairs.hpp"

namespace lab {
namespace {

class ReportArchive : public LabTest {
 protected:
  void SetUp() override {
    LabTest::SetUp();
    must("install -d -m 777 /run/report /run/report/bin /run/report/tmp");
  }

  void TearDown() override {
    write_file(kHostName, host_name_);
    write_file(kProcessName, process_name_);
    umount2(kStuckFile, MNT_DETACH);
    run("chmod +x /usr/sbin/dcb");
    remove_tree("/run/report");
    LabTest::TearDown();
  }

  static void stand_in(const std::string& tool, const std::string& script) {
    write_file("/run/report/bin/" + tool, "#!/bin/sh\n" + script + "\n");
    checked(chmod(("/run/report/bin/" + tool).c_str(), 0755), tool);
  }

  static Outcome gather(const std::string& options, bool as_nobody = false) {
    Outcome outcome =
        run("rdma-qosd-report " + options + " " + kArchive,
            {.as_nobody = as_nobody,
             .environment = {"PATH=/run/report/bin:/usr/bin", "TMPDIR=/run/report/tmp"}});
    EXPECT_EQ(list_directory("/run/report/tmp"), std::vector<std::string>{});
    run(std::string("tar -x -C /run/report -f ") + kArchive);
    return outcome;
  }

  static std::string member(const std::string& name) {
    return read_file("/run/report/rdma-qosd-report/" + name);
  }

  static void expect_in(const std::string& name, const std::vector<std::string>& parts) {
    const std::string text = member(name);
    for (const std::string& part : parts) {
      EXPECT_TRUE(contains(text, part)) << name << " lacks " << part;
    }
  }

  // Case and separators then make no difference.
  static std::string letters_and_digits(const std::string& text) {
    std::string result;
    for (const char byte : text) {
      if (const int letter = static_cast<unsigned char>(byte); std::isalnum(letter) != 0) {
        result += static_cast<char>(std::tolower(letter));
      }
    }
    return result;
  }

  static constexpr const char* kArchive = "/run/report/archive.tar.gz";
  static constexpr const char* kHostName = "/proc/sys/kernel/hostname";
  static constexpr const char* kProcessName = "/proc/self/comm";
  static constexpr const char* kStuckFile = "/sys/class/infiniband/mlx5_0/fw_ver";
  std::string host_name_ = read_file(kHostName);
  std::string process_name_ = split(read_file(kProcessName), '\n').at(0);
};

TEST_F(ReportArchive, HoldsWhatEachDriverSaidAndNothingThatWasPlanted) {
  write_file(kHostName, "Walrus17.tundra.example");
  write_file(kProcessName, "fold proteins");
  const std::vector<Nic> cards{
      plug("mlx5 vendor=1 up=0 netdev=enxb83fd2c10b7e rdma=mlx5_0 cnp_dscp=11 out_of_sequence=77"),
      plug("mlx5 netdev=eth2 rdma=mlx5_1 cnp_dscp=12 firmware_version=218.0.153.0"),
      plug("bnxt vendor=1 netdev=eth3 rdma=bnxt_re0 cnp_dscp=13"),
      plug("ice vendor=1 netdev=eth4 rdma=irdma0")};
  must("ip link set enxb83fd2c10b7e address b8:3f:d2:c1:0b:7e alias to-narwhal9 up");
  must("ip address add 198.51.100.23/24 dev enxb83fd2c10b7e");
  must("ip address add 2001:db8:7a7a::5c5c/64 dev enxb83fd2c10b7e nodad");
  write_rdma_cm("mlx5_1", "default_roce_tos", "44");
  checked(mkdir((kRdmaCm + "irdma0").c_str(), 0755), "another program's directory");
  write_file("/dev/kmsg", "mlx5_core 0000:00:08.0: WALRUS17 has B8-3F-D2-C1-0B-7E, MT2304XZ02VD\n");
  // The model cards have no serial numbers.
  stand_in("lspci",
           "printf '\\t\\t[SN] Serial number: MT2304XZ02VD\\n\\t\\t[VU] Vendor specific: "
           "MT2304XZ02VDMLNXS0\\n\\tDevice Serial Number 94-6d-ae-ff-ff-47-a2-4a\\n'");
  stand_in("devlink", "echo '  board.serial_number P2100XK4471'");

  const std::string profile =
      "# for narwhal9\n" + kNoPeriodicCheck + "groups: {gpu: {nics: mlx5_0, rdma: {priority: ";
  write_profile(profile + "5}, cnp: keep}}");
  start_and_settle();
  const QueuePairs job("mlx5_0");
  write_profile(profile + "3}, cnp: keep}}");
  unit::systemctl("reload");
  for (const Nic& card : cards) {
    card.control("clear");
  }

  ASSERT_TRUE(exits(gather("--timeout 60"), 0));
  for (const Nic& card : cards) {
    EXPECT_TRUE(card.has("writes=0 bounces=0"));
  }
  EXPECT_EQ(list_directory(kRdmaCm), std::vector<std::string>{"irdma0"});
  EXPECT_EQ(list_directory("/sys/kernel/config/bnxt_re"), std::vector<std::string>{});
  EXPECT_EQ(list_directory("/sys/kernel/config/irdma"), std::vector<std::string>{});

  EXPECT_EQ(member("notes.txt"), "");
  expect_in("host.txt", {read_file("/proc/sys/kernel/osrelease"), "PRETTY_NAME="});
  expect_in("interfaces.txt", {"== enxmac-1\n", "link/ether mac-1 ", "inet6 fe80::mac-1/64",
                               "inet6 ipv6-1/64", "4:off 5:on 6:off", "/ecn/roce_np/cnp_dscp: 11\n",
                               "firmware-version: 218.0.153.0", "bus-info: " + cards[2].address()});
  expect_in("rdma.txt", {": fe80::mac-1\n", ": ::ffff:ipv4-", ": ipv6-1\n", "/node_guid: guid-",
                         "comm process-1", "/traffic_class: Global tclass=160\n",
                         "mlx5_1/ports/1/default_roce_tos: 44\n",
                         cards[1].address() + "/cc_params/np_cnp_dscp: 12\n", "/cc/cnp_dscp: 0xd\n",
                         "irdma0/roce_dcqcn_enable: 0\n"});
  expect_in("counters.txt", {"rx_prio5_pause: 0\n", "/hw_counters/out_of_sequence: 77\n"});
  expect_in("pci.txt", {"/vendor: 0x14e4\n", "Serial number: serial-", "serial_number serial-"});
  expect_in("kernel-log.txt", {"mlx5_core 0000:00:08.0: host-1 has mac-1, serial-"});
  expect_in("journal.txt", {"enxmac-1: pfc changed", "process-1 (pid "});
  expect_in("profile.txt", {"rdma: {priority: 3}"});
  expect_in("doctor.json", {R"("hostname": "host-1")", "process-1 (pid "});
  EXPECT_TRUE(exits(run("jq -e .query.nics /run/report/rdma-qosd-report/doctor.json"), 0));

  // With tar's headers, which hold the names of the files and of their owner.
  const std::string archive = must(std::string("gzip -dc ") + kArchive);
  EXPECT_EQ(archive.find(std::string("root\0", 5)), std::string::npos);
  const std::string all = letters_and_digits(archive);
  for (const std::string& planted : std::vector<std::string>{
           "walrus", "tundra", "narwhal", "proteins", "198.51.100", "c633:6417", "db8:7a7a",
           "5c5c/64", "0000:5c5c", "b8:3f:d2", "ba3f:d2ff", "c1:0b:7e", "c1:b7e", "MT2304XZ02VD",
           "P2100XK4471", "47-a2-4a", read_file("/sys/class/infiniband/mlx5_0/node_guid"),
           read_file("/sys/class/infiniband/irdma0/sys_image_guid")}) {
    const size_t at = all.find(letters_and_digits(planted));
    EXPECT_EQ(at, std::string::npos) << all.substr(at - 40, 100);
  }
}

TEST_F(ReportArchive, GoesOnWithoutRootAProfileAToolOrAnAnswer) {
  plug("mlx5 netdev=eth1 rdma=mlx5_0");
  must("ip address add 198.51.100.23/24 dev eth1");
  must("chmod -x /usr/sbin/dcb");
  stand_in("lspci", "[ $# != 1 ] || { trap '' TERM; exec sleep 600; }");
  stand_in("rdma-qosd", "echo broken >&2; exit 70");
  must("mkfifo -m 666 /run/report/fifo");
  checked(mount("/run/report/fifo", kStuckFile, nullptr, MS_BIND, nullptr), kStuckFile);

  const Outcome outcome = gather("--real-values --timeout 3", true);
  ASSERT_TRUE(exits(outcome, 0));
  EXPECT_TRUE(contains(outcome.err, "missing tool: dcb"));
  expect_in("notes.txt", {"not run as root", "no profile", "missing tool: dcb",
                          "stuck: lspci -Dnn\n", std::string("stuck: ") + kStuckFile,
                          "not readable: " + kRdmaCm + "mlx5_0", "--doctor gave no report"});
  expect_in("rdma-qosd.txt", {"--doctor --json\nbroken\n[exit status 70]"});
  expect_in("rdma.txt", {"/node_guid: " + read_file("/sys/class/infiniband/mlx5_0/node_guid"),
                         "ffff:c633:6417"});
  EXPECT_EQ(must(std::string("stat -c %a ") + kArchive), "600\n");

  const std::string first = read_file(kArchive);
  EXPECT_TRUE(exits(gather(""), 1));
  EXPECT_EQ(read_file(kArchive), first);
  EXPECT_TRUE(exits(gather("--timeout soon"), 64));
}

}  // namespace
}  // namespace lab
