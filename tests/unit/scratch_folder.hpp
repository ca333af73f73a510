#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace rdma_qos {

/// A temporary directory that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (::mkdtemp(root_.data()) == nullptr) {
      throw std::runtime_error("cannot make " + root_);
    }
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  std::string path(const std::string& name) const { return root_ + "/" + name; }

  /// Makes the directories on the way, and returns the path.
  std::string write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name)) << content;
    return path(name);
  }

 private:
  std::string root_ = testing::TempDir() + "rdma-qos-XXXXXX";
};

}  // namespace rdma_qos
