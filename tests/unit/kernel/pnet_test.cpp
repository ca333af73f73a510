#include "rdma_qos/kernel/pnet.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace rdma_qos {
namespace {

class HardwarePnetId : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(sysfs_); }

  void stage(const std::string& file, const std::string& content) const {
    const std::filesystem::path path = sysfs_ + "/" + file;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << content;
  }

  std::string id_of_port(int port) const {
    stage("class/net/eth1/dev_port", std::to_string(port) + "\n");
    return hardware_pnet_id("eth1", sysfs_);
  }

  std::string sysfs_ = testing::TempDir() + "pnet-sysfs-" + std::to_string(getpid());
  /// NET1 and AIJRSZ09, padded with EBCDIC blanks, and two ports without an ID.
  std::string ids_ = "\xd5\xc5\xe3\xf1" + std::string(12, '\x40') +
                     "\xc1\xc9\xd1\xd9\xe2\xe9\xf0\xf9" + std::string(8, '\x40') +
                     std::string(32, '\0');
};

TEST_F(HardwarePnetId, OfEachPortOfAPciFunction) {
  EXPECT_EQ(id_of_port(0), "");
  stage("class/net/eth1/device/util_string", ids_);
  EXPECT_EQ(id_of_port(0), "NET1");
  EXPECT_EQ(id_of_port(1), "AIJRSZ09");
  EXPECT_EQ(id_of_port(2), "");
  EXPECT_EQ(id_of_port(5), "");
}

TEST_F(HardwarePnetId, OfAnOsaChannelPath) {
  stage("class/net/eth1/device/chpid", "0A\n");
  stage("devices/css0/chp0.0a/util_string", ids_);
  EXPECT_EQ(id_of_port(0), "NET1");
}

}  // namespace
}  // namespace rdma_qos
